import { programPath } from '../installation.ts';
import { startWatchdog } from '../system/watchdog.ts';

/** What a takeover leaves behind if its command dies. */
export interface Remains {
  run: string;
  tmp: string;
  /** The person's session, once it has started. */
  pid?: number;
}

export interface Guard {
  /** Says what to clean up if this process dies. Undefined means that there is nothing. */
  note(remains: Remains | undefined): void;
}

/** Has `takeover --abandoned` run if this process dies, as when its terminal is closed. */
export function postGuard(task: string): Guard {
  const input = startWatchdog('"$1" takeover --abandoned "$last" -- "$2"', [programPath('storyloop'), task]);
  return { note: (remains) => void input?.write(`${remains ? JSON.stringify(remains) : ''}\n`) };
}
