import type { Socket } from 'node:net';
import { programPath } from '../installation.ts';
import type { Tree } from './process-tree.ts';
import { startWatchdog } from './watchdog.ts';

const tied = new Set<Tree>();
let lifeline: Socket | undefined;

/** Makes sure that the tree is ended if this process dies. Call it again once the tree's group is known. */
export function tie(tree: Tree): void {
  tied.add(tree);
  sendList();
}

export function untie(tree: Tree): void {
  tied.delete(tree);
  sendList();
}

/** Starts the watchdog unless it is running. */
function openLifeline(): Socket | undefined {
  if (lifeline?.writable) return lifeline;
  lifeline = startWatchdog('"$1" end "$last"', [programPath('runner')], {
    cwd: '/',
    env: { PATH: process.env.PATH },
    extendEnv: false,
  });
  return lifeline;
}

function sendList(): void {
  openLifeline()?.write(`${tied.size > 0 ? JSON.stringify([...tied]) : ''}\n`);
}
