export interface Throttled {
  /** Has the work done soon, once for any number of calls. */
  request(): void;
  cancel(): void;
}

/** After work that took a millisecond there is a rest of this many, so a large run costs no more of a core than a small one. */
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
    // One slow turn is a cold start; two in a row are the size of the work.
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
