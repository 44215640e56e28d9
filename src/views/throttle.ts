export interface Throttled {
  /** Has the work done soon, once for any number of calls. */
  request(): void;
  cancel(): void;
}

/** Milliseconds of pause for each millisecond of work, which keeps the work to about 1% of a core in a run of any size. */
const REST_PER_MS = 100;
const LONGEST_REST_MS = 10_000;

export function throttle(work: () => void, soonestMs: number): Throttled {
  let timer: NodeJS.Timeout | undefined;
  let restUntil = 0;
  let lastCost = 0;
  function run(): void {
    timer = undefined;
    const before = process.cpuUsage();
    work();
    const { user, system } = process.cpuUsage(before);
    const cost = (user + system) / 1000;
    // The lower of the last two costs counts, because a single slow call is usually a cold start.
    restUntil = performance.now() + Math.min(Math.min(cost, lastCost) * REST_PER_MS, LONGEST_REST_MS);
    lastCost = cost;
  }
  return {
    request(): void {
      timer ??= setTimeout(run, Math.max(soonestMs, restUntil - performance.now()));
    },
    cancel: () => clearTimeout(timer),
  };
}
