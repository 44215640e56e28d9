import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runShell } from '../../src/system/shell.ts';
import { isAlive, LEAVE_PROCESSES, leftProcesses, privateSocket, scratch, startProgram, until } from './processes.ts';

const options = (more = {}) => ({
  cwd: scratch(),
  env: { PATH: process.env.PATH },
  timeoutMs: 60_000,
  secrets: [],
  ...more,
});

test('gives the code and the output, masked and plain, with no terminal or input', async () => {
  const logFile = join(scratch(), 'log');
  const script = String.raw`cat; (: </dev/tty) 2>/dev/null && echo terminal; printf 's3cret\033[1m-value'; exit 3`;
  const result = await runShell(script, options({ secrets: ['s3cret-value'], logFile }));
  expect(result).toEqual({ ok: false, code: 3, timedOut: false, output: '[masked]\n' });
  expect(readFileSync(logFile, 'utf8')).toBe('[masked]\n');
});

test('an argument list meets no shell, and input is passed', async () => {
  expect((await runShell(['echo', '$HOME;'], options())).output).toBe('$HOME;\n');
  expect(await runShell(['cat'], options({ input: 'é\n' }))).toMatchObject({ ok: true, output: 'é\n' });
});

test('a missing program is a failure that names it', async () => {
  expect(await runShell(['no-such-program'], options())).toMatchObject({
    ok: false,
    output: expect.stringContaining('no-such-program'),
  });
});

test('keeps the head and tail of long output', async () => {
  const { output } = await runShell('echo first; yes | head -n 500000; echo last', options());
  expect(output).toMatch(/^first\n.*characters left out.*last\n$/s);
  expect(output.length).toBeLessThan(33_000);
});

test('ends what the command leaves behind', async () => {
  const given = options();
  expect((await runShell(LEAVE_PROCESSES, given)).ok).toBe(true);
  expect((await leftProcesses(given.cwd)).filter(isAlive)).toEqual([]);
});

test('spares a tmux server that the command started, and its panes', async () => {
  const socket = privateSocket();
  const { output } = await runShell(
    ['tmux', '-f', '/dev/null', '-S', socket, 'new', '-dPF', '#{pane_pid}', 'sleep 600'],
    options(),
  );
  expect(isAlive(output.trim())).toBe(true);
  expect(execFileSync('tmux', ['-S', socket, 'ls'], { encoding: 'utf8' })).toContain('1 windows');
});

test('a deadline ends a command that ignores SIGTERM', async () => {
  expect(await runShell('trap "" TERM; sleep 600', options({ timeoutMs: 300 }))).toMatchObject({
    ok: false,
    timedOut: true,
  });
});

test('an abort ends its own tree and no other, and is no success', async () => {
  const [first, second] = [new AbortController(), new AbortController()].map((abort) => {
    const given = options({ signal: abort.signal });
    return { abort, cwd: given.cwd, result: runShell(`trap "exit 0" TERM; ${LEAVE_PROCESSES} wait`, given) };
  });
  const [ended, spared] = await Promise.all([leftProcesses(first.cwd), leftProcesses(second.cwd)]);
  first.abort.abort();
  expect(await first.result).toMatchObject({ ok: false, timedOut: false });
  expect([ended.filter(isAlive), spared.filter(isAlive)]).toEqual([[], spared]);
  second.abort.abort();
  await second.result;
});

test('the tree ends when its owner is killed', async () => {
  const given = options();
  const owner = startProgram(`import { runShell } from './system/shell.ts';
    await runShell(${JSON.stringify(`${LEAVE_PROCESSES} wait`)}, ${JSON.stringify(given)});`);
  const pids = await leftProcesses(given.cwd);
  expect(pids.filter(isAlive)).toEqual(pids);
  owner.kill('SIGKILL');
  await until(() => !pids.some(isAlive));
});
