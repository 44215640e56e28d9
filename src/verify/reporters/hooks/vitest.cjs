// Adds a reporter beside the project's own, which `--reporter` would replace.
const { join } = require('node:path');
const { pathToFileURL } = require('node:url');
const { leaveEnvironment, noteInvocation, startReport } = require('./report.cjs');

/** Whichever built-in reporter starts first brings ours in. */
async function watch(folder) {
  const load = async (name) => (await import(pathToFileURL(join(folder, 'dist', name)))).ReportersMap;
  // Vitest 4.1 moved it, and warns of the old place.
  const ReportersMap = (await load('node.js')) ?? (await load('reporters.js'));
  for (const { prototype } of Object.values(ReportersMap)) {
    const { onInit } = prototype;
    prototype.onInit = function (vitest) {
      if (process.env.STORYLOOP_HOOKS) vitest.reporters.push(createReporter(vitest));
      return onInit?.call(this, vitest);
    };
  }
}

function createReporter(vitest) {
  noteInvocation('vitest', process.argv.slice(2));
  const report = startReport();
  leaveEnvironment();
  watchTeardown(vitest, report);
  process.prependListener('exit', (code) => {
    const files = vitest.state.getFiles();
    for (const file of files) recordTask(report, file.filepath, file.projectName ? [file.projectName] : [], file);
    const hasFailures = files.some(({ result }) => result?.state === 'fail');
    if (hasFailures ? hidesOtherFailures(vitest) : code !== 0) report.markIncomplete();
    // `--passWithNoTests` may exit before the reporters are told.
    if (files.length === 0) report.finish();
  });
  // Vitest 3 renamed the hook.
  return { onFinished: report.finish, onTestRunEnd: report.finish };
}

/** An error after the tests, as in a global teardown, reaches no reporter. */
function watchTeardown(vitest, report) {
  const { close, logger } = vitest;
  const { error } = logger;
  logger.error = function (...args) {
    if (typeof args[0] === 'string' && /^error during close| Unhandled Rejection /.test(args[0]))
      report.markIncomplete();
    return error.apply(this, args);
  };
  vitest.close = (...args) =>
    close.apply(vitest, args).catch((reason) => {
      report.markIncomplete();
      throw reason;
    });
}

/** Once a test has failed, Vitest does not check the coverage thresholds, or does not say how that went. */
function hidesOtherFailures({ config, state }) {
  const { coverage, bail, dangerouslyIgnoreUnhandledErrors } = config;
  const limits = coverage.thresholds ?? [coverage.lines, coverage.functions, coverage.branches, coverage.statements];
  return (
    bail > 0 ||
    (coverage.enabled && Object.values(limits).some(Boolean)) ||
    (state.getUnhandledErrors().length > 0 && !dangerouslyIgnoreUnhandledErrors)
  );
}

function recordTask(report, file, names, { tasks, mode, result }, isBlocked = false) {
  const state = result?.state;
  if (tasks) {
    // A file that does not load, or a suite whose hook fails.
    const failedItself = state === 'fail' && result.errors?.length > 0;
    if (failedItself) report.test(file, names, 'failed');
    for (const task of tasks) recordTask(report, file, [...names, task.name], task, isBlocked || failedItself);
  } else if (state === 'pass' || state === 'fail') report.test(file, names, state === 'pass' ? 'passed' : 'failed');
  // Vitest marks as skipped the tests that a failed hook kept from running.
  else if (isBlocked && mode !== 'todo') report.test(file, names, 'failed');
  else {
    report.test(file, names, 'skipped');
    if (![state, mode].some((word) => word === 'skip' || word === 'todo')) report.markIncomplete();
  }
}

module.exports = { watch };
