// NODE_OPTIONS loads this in every Node process of the command. It leaves each runner's options and reporters alone.
const { ChildProcess } = require('node:child_process');
const { realpathSync } = require('node:fs');
const Module = require('node:module');
const { delimiter, join } = require('node:path');
const { isMainThread } = require('node:worker_threads');
const { SCRATCH, noteInvocation } = require('./report.cjs');

const RUNNER =
  /\/_?(jest|vitest|mocha|ts-mocha|tsx|react-scripts|react-app-rewired|craco)(\.[cm]?js|\/dist\/cli\.m?js)?$/;

if (isMainThread && process.env.STORYLOOP_HOOKS === __dirname) {
  const args = process.argv.slice(2);
  const program = RUNNER.exec(process.argv[1] ?? '')?.[1];
  if (program && (program !== 'tsx' || args.includes('--test'))) noteInvocation(program, args);
  keepShimFirst();
  require('./node-test.cjs').watch();
  if (process.env.STORYLOOP_HOOKS) require('./jest.cjs').watch();
  if (/mocha|vitest/.test(process.argv[1])) watchBeforeMain();
}

/** Vitest and Mocha are ES modules, which load asynchronously. So their program is held back until our listeners are in place. */
function watchBeforeMain() {
  const { runMain } = Module;
  Module.runMain = async (...args) => {
    try {
      const [, folder, name] = /^(.*\/node_modules\/(mocha|vitest))\//.exec(realpathSync(process.argv[1])) ?? [];
      if (name) await require(`./${name}.cjs`).watch(folder);
    } catch {
      // A version that we do not know runs as usual, and gives no results.
    }
    // Outside the promise, so that an error at the start is shown as it would have been.
    setImmediate(() => runMain(...args));
  };
}

/** The `node` shim has taken itself off PATH, and Yarn puts a `node` of its own in front for each script. */
function keepShimFirst() {
  const { spawn } = ChildProcess.prototype;
  ChildProcess.prototype.spawn = function (options) {
    if (options.envPairs?.includes(`STORYLOOP_HOOKS=${__dirname}`)) {
      const shimmed = `PATH=${join(SCRATCH, 'bin', 'node')}${delimiter}`;
      options.envPairs = options.envPairs.map((pair) => pair.replace(/^PATH=/, () => shimmed));
    }
    return spawn.call(this, options);
  };
}
