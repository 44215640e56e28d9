// Stands in for `cargo test`. Stable Rust reports tests as text only, so this reads the lines as it passes them on.
const { stripVTControlCharacters } = require('node:util');
const { parseEvent, print, runPiped } = require('./piped.cjs');
const { leaveEnvironment, noteInvocation, startReport } = require('./report.cjs');

const STATUSES = { ok: 'passed', FAILED: 'failed', ignored: 'skipped' };
const TARGET = /^ +(?:Running (?:.* \((.+)\)|`(\S+).*`)|Doc-tests (\S+))$/;
const NAME = /^test (.+?)(?: - should panic)? \.\.\. (.*)/;
const STATUS = /^(ok|FAILED|ignored)($|, )/;
const SUMMARY = /^test result: \w+\. \d+ passed; (\d+) failed;/;
const PROGRESS = /^ +(Compiling|Finished|Running|Doc-tests|Downloading|Downloaded|Updating|Locking|Blocking) /;

const [cargo, ...args] = process.argv.slice(2);
const ownArgs = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
const has = (pattern) => ownArgs.some((arg) => pattern.test(arg));

if (args.some((arg) => /^(--no-run|--list|--help|-h)$/.test(arg)))
  runPiped([cargo, ...args], (line) => print(`${line}\n`));
else main();

async function main() {
  noteInvocation('cargo', args);
  const report = startReport();
  leaveEnvironment();
  // `--quiet` would print dots for the names, so it is taken away, and what it hides is left out here.
  const loud = args.filter((arg) => !/^(-q|--quiet)$/.test(arg));
  const isQuiet = loud.length < args.length;
  const isHidden = (line) => isQuiet && (PROGRESS.test(line) || /^test .* \.\.\. (ok|ignored)/.test(line));
  const hasFormat = has(/^--message-format/);
  const added = [
    ...(has(/^--no-fail-fast$/) ? [] : ['--no-fail-fast']),
    // Its messages say which source file each test program was built from.
    ...(hasFormat ? [] : ['--message-format=json-render-diagnostics']),
  ];
  loud.splice(loud.findIndex((arg) => /^t(est)?$/.test(arg)) + 1, 0, ...added);

  const reader = createReader(report);
  // Cargo names a target on one stream and its tests on the other, so only one pipe keeps them in order.
  const code = await runPiped(['/bin/sh', '-c', 'exec "$@" 2>&1', 'sh', cargo, ...loud], (line) => {
    const event = parseEvent(line);
    const isCargos = /^(compiler|build)-/.test(event?.reason);
    const text = stripVTControlCharacters(line);
    if (isCargos) reader.readEvent(event);
    else reader.readLine(text);
    if (isCargos ? hasFormat : !isHidden(text)) print(`${line}\n`);
  });
  reader.end(code);
}

function createReader(report) {
  const sources = new Map();
  const targets = [];
  const unbuilt = new Set();
  const readEvent = ({ executable, target }) => {
    if (executable) sources.set(executable.split('/').pop(), target.src_path);
    if (target?.doctest) sources.set(target.name.replace(/-/g, '_'), target.src_path);
  };

  function readLine(line) {
    const [, built, verbose, crate] = TARGET.exec(line) ?? [];
    const name = (built ?? verbose)?.split('/').pop() ?? crate?.replace(/-/g, '_');
    if (name && (!verbose || sources.has(name)))
      targets.push({ file: sources.get(name) ?? name.replace(/-[\da-f]{16}$/, ''), isDoc: Boolean(crate), tests: [] });
    const target = targets[targets.length - 1];
    if (target) readTestLine(target, line);
    else unbuilt.add(/^error: could not compile `(.+?)`/.exec(line)?.[1]);
  }

  function end(code) {
    for (const crate of unbuilt) if (crate) report.test(crate, [], 'failed');
    for (const target of targets) recordTarget(report, target);
    const hasFailures = targets.some(({ tests }) => tests.some(({ status }) => status === 'failed'));
    if (code === (hasFailures ? 101 : 0)) report.finish();
  }
  return { readEvent, readLine, end };
}

/** A target can have several blocks of results, as documentation tests do. */
function readTestLine(target, line) {
  if (target.block) return readBlockLine(target, line);
  const size = /^running (\d+) tests?$/.exec(line)?.[1];
  if (size) target.block = { size: Number(size), first: target.tests.length };
  if (/^error: (doc)?test failed/.test(line)) target.hasFailed = true;
  if (/^ +process didn't exit successfully: .*\((?!exit status: 101\))[^()]*\)$/.test(line)) target.hasCrashed = true;
}

function readBlockLine(target, line) {
  const { block } = target;
  const failures = SUMMARY.exec(line)?.[1];
  if (failures || /^error: (doc)?test failed/.test(line)) {
    const tests = target.tests.slice(block.first);
    const failed = tests.filter(({ status }) => status === 'failed');
    if (tests.length !== block.size || failed.length !== Number(failures)) target.isGarbled = true;
    target.block = undefined;
    return readTestLine(target, line);
  }
  // What a failed test printed comes next, and may look like results.
  if (/^(failures|successes):$/.test(line)) block.isListed = true;
  if (block.isListed) return;
  // With `--nocapture`, a test's output can come between its name and its result.
  const [, name = block.running, rest = line] = NAME.exec(line) ?? [];
  const status = STATUSES[STATUS.exec(rest)?.[1]];
  if (name && status) target.tests.push({ name, status });
  block.running = status ? undefined : name;
}

function recordTarget(report, { file, isDoc, tests, block, isGarbled, hasFailed, hasCrashed }) {
  // They end in any order, and the order numbers those of one name.
  tests.sort((one, other) => one.name.localeCompare(other.name, 'en', { numeric: true }));
  for (const { name, status } of tests) {
    // A documentation test is `file - item (line 7)`. Any edit above it moves the line.
    const item = /- (.*?) ?\(line \d+\)/.exec(name)?.[1];
    report.test(file, isDoc ? ['doc', item].filter(Boolean) : name.split('::'), status);
  }
  const failedItself = hasCrashed || (hasFailed && !tests.some(({ status }) => status === 'failed'));
  if (failedItself) report.test(file, isDoc ? ['doc'] : [], 'failed');
  if (failedItself || block || isGarbled) report.markIncomplete();
}
