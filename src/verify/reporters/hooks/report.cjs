// The hooks run in the project's own Node, from a copy in the scratch folder. ../reports.ts reads what they record.
const { openSync, writeSync } = require('node:fs');
const { delimiter, join } = require('node:path');

const SCRATCH = join(__dirname, '..');
const PRELOAD = `--require ${JSON.stringify(join(__dirname, 'preload.cjs'))}`;

const { stringify } = JSON;
const append = (descriptor, line) => writeSync(descriptor, `${stringify(line)}\n`);

/** Notes how a runner was started. The processes that it starts to do its work write to the same report. */
function noteInvocation(program, args) {
  if (process.env.STORYLOOP_REPORT) return;
  const file = join(SCRATCH, 'reports', `${Date.now()}-${process.pid}.jsonl`);
  append(openSync(file, 'a'), { type: 'invocation', dir: process.cwd(), program, args });
  process.env.STORYLOOP_REPORT = file;
}

/** Starts this process's part of the report. The part is complete if `finish` was called and `markIncomplete` was not. */
function startReport() {
  // Opened once, because a test may replace the file system with a mock.
  const descriptor = openSync(process.env.STORYLOOP_REPORT, 'a');
  let finished = false;
  let incomplete = false;
  append(descriptor, { type: 'start' });
  process.on('exit', () => append(descriptor, { type: 'end', complete: finished && !incomplete }));
  process.on('uncaughtExceptionMonitor', () => {
    if (finished) incomplete = true;
  });
  return {
    test: (file, names, status) => append(descriptor, { type: 'test', file, names, status }),
    finish: () => {
      finished = true;
    },
    markIncomplete: () => {
      incomplete = true;
    },
  };
}

/** Gives the tests the environment that they would have had. A runner that a test starts is not the project's run. */
function leaveEnvironment() {
  delete process.env.STORYLOOP_HOOKS;
  delete process.env.STORYLOOP_REPORT;
  const restore = (name, value) => {
    if (value) process.env[name] = value;
    else delete process.env[name];
  };
  restore('NODE_OPTIONS', process.env.NODE_OPTIONS?.replace(PRELOAD, '').trim());
  for (const name of ['PATH', 'PYTHONPATH']) {
    const folders = process.env[name]?.split(delimiter).filter((dir) => !dir.startsWith(`${SCRATCH}/`));
    restore(name, folders?.join(delimiter));
  }
}

module.exports = { SCRATCH, noteInvocation, startReport, leaveEnvironment };
