import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { programPath } from '../installation.ts';
import type { Tree } from './process-tree.ts';

// A shell keeps the last list of trees that it was sent. Its input ends when this process does, even by kill -9.
const WATCH = 'while read -r line; do trees=$line; done; [ -z "$trees" ] || exec "$0" "$1" end "$trees"';

const tied = new Set<Tree>();
let lifeline: Socket | undefined;

/** Has the tree ended if this process dies. Call it again once the tree's group is known. */
export function tie(tree: Tree): void {
  tied.add(tree);
  sendList();
}

export function untie(tree: Tree): void {
  tied.delete(tree);
  sendList();
}

/** Starts the watching shell unless it is running. */
export function openLifeline(): Socket | undefined {
  if (lifeline?.writable) return lifeline;
  const watcher = spawn('/bin/sh', ['-c', WATCH, process.execPath, programPath('runner')], {
    cwd: '/',
    env: { PATH: process.env.PATH },
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  watcher.on('error', () => {}).unref();
  lifeline = watcher.stdin as Socket | undefined;
  return lifeline?.on('error', () => {}).unref();
}

function sendList(): void {
  openLifeline()?.write(`${tied.size > 0 ? JSON.stringify([...tied]) : ''}\n`);
}
