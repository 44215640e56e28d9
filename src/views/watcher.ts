import type { Stamped } from '../core/events.ts';
import type { RunState } from '../core/state.ts';
import type { RunPaths } from '../journal/paths.ts';
import type { ViewMoment } from './moment.ts';

/** A run as it goes. `state` is folded in place, so it is always current. */
export interface Source {
  run: RunPaths;
  state: RunState;
  moment(): ViewMoment;
}

/** Something that follows a run: a display, the state document, the notifier. It keeps no state of the run's. */
export interface Watcher {
  /** Called as each event has been folded in. This is on the controller's hot path. */
  event?(event: Stamped): void;
  /** The controller has ended. */
  close?(): void | Promise<void>;
}

export type OpenWatcher = (source: Source) => Watcher;
