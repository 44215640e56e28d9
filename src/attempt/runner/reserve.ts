import type { Job } from './job.ts';
import { type Runner, startRunner } from './start.ts';

/** The runners that have no attempt. Starting one costs as much as all else between two agents, so they are used again. */
export interface Reserve {
  /** Undefined if a new one was needed and did not start. */
  take(job: Job): Promise<Runner | undefined>;
  /** Keeps a runner that has finished an attempt, for as long as the next one usually takes to come. */
  putBack(runner: Runner): void;
  /** Starts runners until that many are waiting. */
  fill(wanted?: number): void;
  close(): Promise<void>;
}

const MOST_STARTED_AHEAD = 4;
/** Its window is in sight, with the output of the attempt that has ended. */
const KEPT_FOR_MS = 1000;
/** Its memory creeps up with each. */
const MOST_ATTEMPTS = 40;

export function openReserve(socket: string, program: string): Reserve {
  const fresh: Promise<Runner | undefined>[] = [];
  const used = new Map<Runner, NodeJS.Timeout>();
  let closed = false;

  function fill(wanted = 1): void {
    // If this fails, `take` starts a runner of its own and reports why it cannot.
    while (!closed && fresh.length + used.size < Math.min(wanted, MOST_STARTED_AHEAD))
      fresh.push(startRunner(socket, program).catch(() => undefined));
  }

  function remove(runner: Runner): Runner {
    clearTimeout(used.get(runner));
    used.delete(runner);
    return runner;
  }

  function retire(runner: Runner): void {
    remove(runner).connection.destroy();
    fill();
  }

  return {
    async take({ tui }): Promise<Runner | undefined> {
      // A used runner reads the keyboard, which an agent's own interface needs for itself.
      const again = tui ? undefined : [...used.keys()].find(isThere);
      if (again) return remove(again);
      const runner = await fresh.shift();
      return runner && isThere(runner) ? runner : startRunner(socket, program);
    },
    putBack(runner): void {
      if (closed || ++runner.attemptsMade >= MOST_ATTEMPTS) retire(runner);
      else used.set(runner, setTimeout(retire, KEPT_FOR_MS, runner).unref());
    },
    fill,
    async close(): Promise<void> {
      closed = true;
      for (const runner of [...used.keys()]) retire(runner);
      for (const runner of await Promise.all(fresh)) runner?.connection.destroy();
    },
  };
}

function isThere({ connection }: Runner): boolean {
  return connection.writable;
}
