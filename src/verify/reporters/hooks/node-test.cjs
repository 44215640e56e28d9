// Listens to the events that node:test sends to its reporters. To add a reporter by option would break a command
// that names one of its own, because Node then wants a destination for each.
const { resolve } = require('node:path');
const { Readable, Stream } = require('node:stream');
const { leaveEnvironment, noteInvocation, startReport } = require('./report.cjs');

/** Node reports in such a note an error that belongs to no running test, and a coverage threshold that is missed. */
const TROUBLE = /^Error: |generated asynchronous activity/;

function watch() {
  const { execArgv, argv, env } = process;
  if (env.NODE_TEST_CONTEXT && env.STORYLOOP_REPORT) return watchFile();
  if (!execArgv.includes('--test')) return watchScript();
  noteInvocation('node', [...execArgv, ...argv.slice(1)]);
  const report = startReport();
  if (/test-isolation[= ]none/.test(`${execArgv.join(' ')} ${env.NODE_OPTIONS}`)) {
    leaveEnvironment();
    return onEvents(recordTests(report));
  }
  // Each file records its own tests. The parent adds the files that count as one test, as when they do not load.
  onEvents((type, data) => {
    noteEnding(report, type, data);
    if (isResult(type) && isWholeFile(data)) report.test(resolve(data.name), [], statusOf(type, data));
  });
}

/** A process that `node --test` has started for one file. */
function watchFile() {
  const report = startReport();
  const record = recordTests(report, process.argv[1]);
  let hasTests = false;
  leaveEnvironment();
  onEvents((type, data) => {
    hasTests = true;
    record(type, data);
  });
  for (const ending of ['beforeExit', 'uncaughtExceptionMonitor'])
    process.on(ending, () => hasTests || report.finish());
}

/** Any other script may turn out to use node:test. */
function watchScript() {
  let record;
  onEvents((type, data) => {
    if (!record && process.env.STORYLOOP_HOOKS) {
      noteInvocation('node', process.argv.slice(2));
      record = recordTests(startReport());
      leaveEnvironment();
    }
    record?.(type, data);
  });
}

function onEvents(listener) {
  Readable.prototype.emit = function (...args) {
    const [type, data] = args;
    if (typeof type === 'string' && type.startsWith('test:') && this.constructor.name === 'TestsStream')
      listener(type, data);
    return Stream.prototype.emit.apply(this, args);
  };
}

function recordTests(report, file) {
  const names = [];
  return (type, data) => {
    noteEnding(report, type, data);
    if (type === 'test:start') names.splice(data.nesting, names.length, data.name);
    if (!isResult(type)) return;
    const { details, nesting, name } = data;
    // A suite is an entry only if it failed by itself, as in a hook.
    if (
      type === 'test:pass' ? details?.type === 'suite' && !data.skip : details?.error?.failureType === 'subtestsFailed'
    )
      return;
    const path = isWholeFile(data) ? [] : [...names.slice(0, nesting), name];
    report.test(file ?? data.file?.replace(/^file:\/\//, '') ?? process.argv[1], path, statusOf(type, data));
  };
}

function noteEnding(report, type, data) {
  if (type === 'test:plan' && data.nesting === 0) report.finish();
  if (type === 'test:diagnostic' && TROUBLE.test(data.message)) report.markIncomplete();
}

const isResult = (type) => type === 'test:pass' || type === 'test:fail';
const isWholeFile = ({ nesting, name, file }) => nesting === 0 && resolve(name) === file;

function statusOf(type, { skip, todo }) {
  if (todo || (skip && type === 'test:pass')) return 'skipped';
  return type === 'test:pass' ? 'passed' : 'failed';
}

module.exports = { watch };
