// Listens to the events that Mocha sends to its reporter. Mocha takes one reporter only, and that stays the project's.
const { resolve } = require('node:path');
const { pathToFileURL } = require('node:url');
const { leaveEnvironment, noteInvocation, startReport } = require('./report.cjs');

let report;

async function watch(folder) {
  const { default: Mocha } = await import(pathToFileURL(require.resolve(folder)));
  const { loadFilesAsync, run } = Mocha.prototype;
  let own;
  // A test may make a Mocha of its own.
  const isOwn = (mocha) => {
    if (!own && process.env.STORYLOOP_HOOKS) {
      own = mocha;
      noteInvocation('mocha', process.argv.slice(2));
      report = startReport();
      leaveEnvironment();
    }
    return mocha === own;
  };

  Mocha.prototype.loadFilesAsync = function (...args) {
    if (isOwn(this)) watchLoading(this.suite);
    return loadFilesAsync.apply(this, args);
  };
  Mocha.prototype.run = function (done) {
    if (!isOwn(this)) return run.call(this, done);
    const runner = run.call(this, (failures) => {
      finish(failures);
      done?.(failures);
    });
    const finish = watchRunner(runner, this.options);
    return runner;
  };
}

/** Mocha exits at the first file that does not load. */
function watchLoading(suite) {
  let loading;
  suite.on('pre-require', (_, file) => {
    loading = file;
  });
  suite.on('post-require', () => {
    loading = undefined;
  });
  process.prependListener('exit', () => loading && report.test(resolve(loading), [], 'failed'));
}

/** Gives the function to call with Mocha's own count of failures. */
function watchRunner(runner, { bail, parallel }) {
  const recorded = new Set();
  // A retry is a copy of its test.
  const identity = (test) => (!parallel && test.retriedTest?.()) || test;
  const record = (test, status) => {
    recorded.add(identity(test));
    report.test(test.file ?? '.', test.titlePath(), status);
  };
  let failures = 0;

  runner.on('pass', (test) => record(test, 'passed'));
  runner.on('pending', (test) => record(test, 'skipped'));
  runner.on('fail', (test, error) => {
    failures++;
    if (test.type === 'hook') return recordHook(test);
    // An error outside every test, or after the end of its own.
    if (test.type !== 'test' || recorded.has(identity(test)) || (parallel && error.uncaught)) report.markIncomplete();
    record(test, 'failed');
  });

  /** The tests that a failed hook keeps from running count as failed, as they do in Jest. */
  function recordHook(hook) {
    // The title names the test that came next, which may change.
    const title = hook.originalTitle ?? hook.title;
    report.test(hook.file ?? '.', [...hook.titlePath().slice(0, -1), title], 'failed');
    if (parallel) return report.markIncomplete();
    hook.parent.eachTest((test) => {
      const isChosen = runner._grep.test(test.fullTitle()) !== Boolean(runner._invert);
      if (isChosen && !recorded.has(test)) record(test, test.isPending() ? 'skipped' : 'failed');
    });
  }

  let total = 0;
  runner.on('start', () => {
    if (!parallel) total = runner.grepTotal(runner.suite);
  });
  return (count) => {
    const stoppedEarly = recorded.size < total || runner._abort || (failures > 0 && (bail || hasBail(runner.suite)));
    if (count !== failures || stoppedEarly) report.markIncomplete();
    report.finish();
  };
}

const hasBail = (suite) => suite.bail() || suite.suites.some(hasBail);

module.exports = { watch };
