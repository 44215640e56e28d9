import { execFileSync, spawn } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { onTestFinished, vi } from 'vitest';
import { removeFolder } from '../rig/remove.ts';

export const dist = process.env.STORYLOOP_TEST_DIST;

export const until = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 20 });

export function scratch() {
  const dir = mkdtempSync(join(tmpdir(), 'sl é-'));
  onTestFinished(() => removeFolder(dir));
  return dir;
}

export function privateSocket() {
  const socket = join(scratch(), 'tmux');
  onTestFinished(() => killServer(socket));
  return socket;
}

export function killServer(socket) {
  try {
    execFileSync('tmux', ['-S', socket, 'kill-server'], { stdio: 'ignore' });
  } catch {}
}

export function isAlive(pid) {
  try {
    return !execFileSync('ps', ['-o', 'state=', '-p', String(pid)], { encoding: 'utf8' }).startsWith('Z');
  } catch {
    return false;
  }
}

/** A shell script that leaves three processes: a child, one in its own session, and one with no environment. */
export const LEAVE_PROCESSES = `
  sleep 600 & echo $! >> pids
  "${process.execPath}" -e 'const c = child_process.spawn("sleep", ["600"], { detached: true, stdio: "inherit" }); c.unref(); fs.appendFileSync("pids", c.pid + "\\n")'
  (env -i /bin/sleep 600 & echo $! >> pids)
`;

export async function leftProcesses(dir) {
  const read = () => (existsSync(join(dir, 'pids')) ? readFileSync(join(dir, 'pids'), 'utf8').trim().split('\n') : []);
  await until(() => read().length === 3);
  return read();
}

/** A program that imports from src/, bundled beside runner.js. */
export function bundleProgram(contents) {
  const outfile = join(dist, `program-${Math.random().toString(36).slice(2)}.js`);
  buildSync({
    stdin: { contents, resolveDir: 'src' },
    outfile,
    bundle: true,
    format: 'esm',
    platform: 'node',
    packages: 'external',
  });
  return outfile;
}

export function startProgram(contents) {
  const child = spawn(process.execPath, [bundleProgram(contents)], { stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => void child.kill('SIGKILL'));
  return child;
}
