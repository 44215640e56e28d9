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
  function run(): void {
    timer = undefined;
    const began = performance.now();
    work();
    const ended = performance.now();
    restUntil = ended + Math.min((ended - began) * REST_PER_MS, LONGEST_REST_MS);
  }
  return {
    request(): void {
      timer ??= setTimeout(run, Math.max(soonestMs, restUntil - performance.now()));
    },
    cancel: () => clearTimeout(timer),
  };
}
