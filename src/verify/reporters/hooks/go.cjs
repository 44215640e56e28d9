// Stands in for `go test`. It runs that with `-json`, records the events, and prints what Go would have printed.
const { spawnSync } = require('node:child_process');
const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const { briefOutput } = require('./go-output.cjs');
const { parseEvent, print, runPiped } = require('./piped.cjs');
const { leaveEnvironment, noteInvocation, startReport } = require('./report.cjs');

const STATUSES = { pass: 'passed', fail: 'failed', skip: 'skipped' };
const NOT_BUILT = /^FAIL\s+(\S+) \[(?:build|setup) failed\]$/;

const [go, , ...args] = process.argv.slice(2);
const flags = [...(process.env.GOFLAGS ?? '').split(' '), ...args];
const has = (names) => flags.some((flag) => new RegExp(`^--?(test\\.)?(${names})($|=(?!false))`).test(flag));

if (has('c|C|n|h|help|list|bench|fuzz')) runPiped([go, 'test', ...args], (line) => print(`${line}\n`));
else main();

async function main() {
  noteInvocation('go', ['test', ...args]);
  const report = startReport();
  leaveEnvironment();
  const wantsJson = has('json');
  const isVerbose = has('v');
  const listsPackages = args.some((arg) => /^[^-]*[./]/.test(arg));
  const packages = new Map();
  const eventsOf = (name) => packages.get(name) ?? packages.set(name, []).get(name);
  let printedVerdict = false;

  const code = await runPiped([go, 'test', '-json', ...args], (line) => {
    const event = parseEvent(line);
    if (wantsJson || !event) print(`${line}\n`);
    if (!event) {
      printedVerdict = line === 'FAIL';
      // Before Go 1.24, a package that does not build has this line and no events.
      const name = NOT_BUILT.exec(line)?.[1];
      if (name) eventsOf(name).push({ Action: 'fail' });
      return;
    }
    if (event.Action === 'build-output' && !wantsJson) process.stderr.write(event.Output);
    if (!event.Package) return;
    const events = eventsOf(event.Package);
    events.push(event);
    if (wantsJson) return;
    if (isVerbose) print(event.Output ?? '');
    else if (!event.Test && STATUSES[event.Action]) print(briefOutput(events, listsPackages));
  });

  const files = testFiles([...packages.keys()]);
  const failures = [...packages].filter(([name, events]) => recordPackage(report, name, events, files)).length;
  if (failures > 0 && listsPackages && !wantsJson && !printedVerdict) print('FAIL\n');
  if (code === (failures > 0 ? 1 : 0) && !(failures > 0 && has('failfast'))) report.finish();
}

/** Gives whether the package failed. */
function recordPackage(report, name, events, files) {
  const results = events.filter(({ Test, Action }) => Test && STATUSES[Action]);
  for (const { Test, Action } of results) {
    const names = Test.split('/');
    report.test(files.get(`${name} ${names[0]}`) ?? name, names, STATUSES[Action]);
  }
  const own = events.filter(({ Test }) => !Test);
  const verdict = own.find(({ Action }) => STATUSES[Action])?.Action;
  if (verdict === 'pass' || verdict === 'skip') return false;
  const hasFailedTests = results.some(({ Action }) => Action === 'fail');
  if (!hasFailedTests) report.test(files.get(name) ?? name, [], 'failed');
  // A test binary prints FAIL by itself only if it gets to its end, and so not after a panic or a timeout.
  const reachedEnd = hasFailedTests && own.some(({ Output }) => Output === 'FAIL\n');
  const leftRunning = events.filter(({ Action }) => Action === 'run').length > results.length;
  if (!verdict || leftRunning || !reachedEnd) report.markIncomplete();
  return true;
}

/** Go's events name no file. This maps `package` to its folder, and `package TestName` to the file that has it. */
function testFiles(packages) {
  const format = '{{.ImportPath}}\t{{.Dir}}\t{{join .TestGoFiles "\t"}}\t{{join .XTestGoFiles "\t"}}';
  const tags = args.join(' ').match(/(?:^| )--?tags[= ](\S+)/)?.[1];
  const listing = ['list', '-e', '-f', format, ...(tags ? ['-tags', tags] : []), ...packages];
  const { stdout } = spawnSync(go, listing, { encoding: 'utf8', maxBuffer: Number.POSITIVE_INFINITY });
  const files = new Map();
  for (const [name, dir, ...sources] of (stdout ?? '').split('\n').map((line) => line.split('\t'))) {
    if (dir) files.set(name, dir);
    for (const file of sources.filter(Boolean).map((source) => join(dir, source)))
      for (const [, test] of readFileSync(file, 'utf8').matchAll(/^\s*func ([^\s(]+)\(/gm))
        files.set(`${name} ${test}`, file);
  }
  return files;
}
