import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { programPath } from '../../installation.ts';

/** What a takeover leaves behind if its command dies. */
export interface Remains {
  run: string;
  tmp: string;
  /** The person's session, once it has started. */
  pid?: number;
}

export interface Guard {
  /** Undefined once there is nothing left to see to. */
  note(remains: Remains | undefined): void;
}

// A shell keeps the last line that it was sent. Its input ends when this process does, even by kill -9.
const WATCH =
  'while read -r line; do remains=$line; done; [ -z "$remains" ] || exec "$0" "$1" takeover --abandoned "$remains" -- "$2"';

/** Has `takeover --abandoned` run if this process dies, as when its terminal is closed. */
export function postGuard(task: string): Guard {
  const watcher = spawn('/bin/sh', ['-c', WATCH, process.execPath, programPath('storyloop'), task], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  watcher.unref();
  const input = (watcher.stdin as Socket).on('error', () => {}).unref();
  return { note: (remains) => void input.write(`${remains ? JSON.stringify(remains) : ''}\n`) };
}
