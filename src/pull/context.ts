import type { PullObstacle, PullSettings } from '../core/pull-terms.ts';
import type { Journal } from '../journal/write.ts';
import type { Tip } from '../landing/tip.ts';
import type { Loop } from '../loop/loop.ts';
import type { Remote } from './remote.ts';

/** What the work on a run's pull request has to hand. */
export interface PullContext extends Remote {
  journal: Journal;
  tip: Tip;
  loop: Loop;
  settings: PullSettings;
  /** The head of the pull request. */
  branch: string;
}

/** How the pull request stands once all that could be done for it now is done. */
export type Next =
  /** The next move is the run's: a task has to land or to end. */
  | { kind: 'idle' }
  /** The next move is the forge's. `on` is what is awaited, for when it takes too long. */
  | { kind: 'wait'; on: string }
  | { kind: 'blocked'; obstacle: PullObstacle }
  /** All that has landed is pushed, and nothing speaks against it. */
  | { kind: 'good' };

export const IDLE: Next = { kind: 'idle' };

export function blocked(reason: string, fix: string): Next {
  return { kind: 'blocked', obstacle: { reason, fix } };
}

/** A remedy, with the command that makes the run look at the pull request again. */
export function thenResume(fix: string): string {
  return `${fix}\nThen: storyloop resume`;
}
