import { type SpawnOptions, spawn } from 'node:child_process';
import type { Socket } from 'node:net';

/**
 * Starts a shell that keeps the last line written to it. Its input ends when this process does, even by kill -9, and unless
 * that line is empty it then runs Node with `words`. These are shell text, with the line in `$last` and `args` from `$1` on.
 */
export function awaitLastWord(words: string, args: string[], options: SpawnOptions = {}): Socket | undefined {
  const script = `last=; while read -r line; do last=$line; done; [ -z "$last" ] || exec "$0" ${words}`;
  const shell = spawn('/bin/sh', ['-c', script, process.execPath, ...args], {
    ...options,
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  shell.on('error', () => {}).unref();
  return (shell.stdin as Socket | undefined)?.on('error', () => {}).unref();
}
