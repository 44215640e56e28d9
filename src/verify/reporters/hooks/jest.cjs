// Takes the results that Jest gives to its reporters. `--reporters` would replace those that the project has set.
// Jest is known by the modules that it loads, because tools such as react-scripts run it inside their own process.
const Module = require('node:module');
const { leaveEnvironment, noteInvocation, startReport } = require('./report.cjs');

const STATUSES = { passed: 'passed', failed: 'failed' };
const CRASH = /jest worker|child process exceptions|Call retries were exceeded/i;

/** The run that is under way: its report, and the results so far. */
let run;

function watch() {
  const { _load: load } = Module;
  const seen = new Set();
  Module._load = function (...args) {
    const loaded = load.apply(this, args);
    if (args[0] === '@jest/core') return withRunCli(loaded);
    if (args[0] === '@jest/reporters' && !seen.has(loaded)) {
      seen.add(loaded);
      watchReporters(loaded);
    }
    return loaded;
  };
}

/** Jest's exports cannot be assigned to. */
function withRunCli(core) {
  function runCLI(...args) {
    if (!process.env.STORYLOOP_HOOKS) return core.runCLI(...args);
    const current = begin();
    // With `await`, this file would be in the stack of a syntax error, and Jest would quote it as the cause.
    return core.runCLI(...args).then((outcome) => {
      // After `--bail`, a crash or a failed global teardown, this is never reached.
      current.results = outcome.results;
      if (process.exitCode || !hasOnlyTestFailures(outcome)) current.report.markIncomplete();
      current.report.finish();
      return outcome;
    });
  }
  return new Proxy({}, { get: (_, name) => (name === 'runCLI' ? runCLI : core[name]) });
}

function begin() {
  noteInvocation('jest', process.argv.slice(2));
  const current = { report: startReport() };
  leaveEnvironment();
  process.prependListener('exit', (code) => {
    for (const file of current.results?.testResults ?? []) recordFile(current.report, file);
    // `--passWithNoTests` exits at once.
    if (!current.results && code === 0) current.report.finish();
  });
  run = current;
  return current;
}

function watchReporters({ BaseReporter, DefaultReporter, SummaryReporter }) {
  const before = (Reporter, method, listener) => {
    const original = Reporter.prototype[method];
    Reporter.prototype[method] = function (...args) {
      if (run) listener(...args);
      return original.apply(this, args);
    };
  };
  // Jest goes on adding to the object that it shows at the start.
  for (const Reporter of [DefaultReporter, SummaryReporter])
    before(Reporter, 'onRunStart', (results) => Object.assign(run, { results }));
  // This is how a coverage threshold fails the run.
  before(BaseReporter, '_setError', () => run.report.markIncomplete());
}

function hasOnlyTestFailures({ results, globalConfig }) {
  const { snapshot, wasInterrupted, numFailedTestSuites } = results;
  if (wasInterrupted) return false;
  if (numFailedTestSuites === 0) return results.success;
  const hasObsoleteSnapshots = snapshot.failure && (snapshot.unchecked > 0 || snapshot.filesRemoved > 0);
  return !hasObsoleteSnapshots && !(globalConfig.reporters ?? []).some(([path]) => canFailRun(path));
}

/** A reporter of the project's own can fail the run, and Jest does not say whether it did. */
function canFailRun(path) {
  const loaded = require.cache[path]?.exports;
  if (!loaded) return path.includes('/');
  const { prototype } = loaded.default ?? loaded;
  return Boolean(prototype && Object.getOwnPropertyDescriptor(prototype, 'getLastError'));
}

function recordFile(report, { testFilePath, displayName, testResults, testExecError }) {
  const project = displayName ? [displayName.name ?? displayName] : [];
  for (const { ancestorTitles, title, status } of testResults)
    report.test(testFilePath, [...project, ...ancestorTitles, title], STATUSES[status] ?? 'skipped');
  if (!testExecError) return;
  report.test(testFilePath, project, 'failed');
  // In a file that has loaded, it is an error outside every test.
  if (testResults.length > 0 || CRASH.test(testExecError.message)) report.markIncomplete();
}

module.exports = { watch };
