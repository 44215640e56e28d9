import { watch } from 'chokidar';

/** What the controller sleeps on between decisions. */
export interface Alarm {
  ring(): void;
  /** Makes the next wait throw: for trouble in the background that the run cannot go on with. */
  fail(error: unknown): void;
  /** Resolves at once if it has rung since the last wait. */
  wait(until?: number): Promise<void>;
  close(): Promise<void>;
}

/**
 * The controller wakes at least this often, because time budgets run down, the clock jumps after sleep, and a watcher
 * can miss a file.
 */
const LONGEST_WAIT_MS = 1000;

export function openAlarm(inbox: string): Alarm {
  let rung = false;
  let wake = (): void => {};
  let failure: { error: unknown } | undefined;
  const ring = (): void => {
    rung = true;
    wake();
  };
  const watcher = watch(inbox, { ignoreInitial: true }).on('add', ring).on('error', ring);
  return {
    ring,
    fail(error): void {
      failure ??= { error };
      ring();
    },
    async wait(until = Number.POSITIVE_INFINITY): Promise<void> {
      if (!rung) {
        const timer = setTimeout(ring, Math.min(until - Date.now(), LONGEST_WAIT_MS));
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
        clearTimeout(timer);
      }
      rung = false;
      if (failure) throw failure.error;
    },
    close: () => watcher.close(),
  };
}
