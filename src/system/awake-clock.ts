const TICK_MS = 500;
/** A longer gap between two ticks means that the machine slept or the process was stopped. */
const LONGEST_GAP_MS = 1000;

export interface AwakeClock {
  elapsed(): number;
  stop(): void;
}

/** Counts the milliseconds in which this process could run. It does not keep the process alive. */
export function startAwakeClock(): AwakeClock {
  let total = 0;
  let last = performance.now();
  let running = true;
  const elapsed = (): number => {
    const now = performance.now();
    if (running) total += Math.min(now - last, LONGEST_GAP_MS);
    last = now;
    return Math.round(total);
  };
  const timer = setInterval(elapsed, TICK_MS).unref();
  return {
    elapsed,
    stop(): void {
      elapsed();
      running = false;
      clearInterval(timer);
    },
  };
}
