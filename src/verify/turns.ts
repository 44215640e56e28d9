/** Permission for one run of the checks to go ahead. Only so many are given out at once. */
export interface Turn {
  /** Another ran beside it at some time. */
  overlapped: boolean;
  /** Lets the others go on as if it had ended, although it still runs. */
  stepAside(): void;
  end(): void;
}

export interface Turns {
  /** First come, first served. One that is `alone` waits for all others to end. If the signal is raised, the wait ends at once. */
  take(alone: boolean, signal?: AbortSignal): Promise<Turn>;
  /** From now on, every run is alone. */
  oneAtATime(): void;
}

export function openTurns(atOnce: number): Turns {
  const waiting: { alone: boolean; start(): void }[] = [];
  const running = new Set<Turn>();
  /** The turns that count against the limit, and whether each must run alone. */
  const holding = new Map<Turn, boolean>();
  let limit = atOnce;

  function startNext(): void {
    for (let [next] = waiting; next; [next] = waiting) {
      if (holding.size >= (next.alone ? 1 : limit) || [...holding.values()].includes(true)) return;
      next.start();
    }
  }

  function begin(alone: boolean): Turn {
    const turn: Turn = {
      overlapped: running.size > 0,
      stepAside(): void {
        holding.delete(turn);
        startNext();
      },
      end(): void {
        running.delete(turn);
        turn.stepAside();
      },
    };
    for (const other of running) other.overlapped = true;
    running.add(turn);
    holding.set(turn, alone);
    return turn;
  }

  return {
    take: (alone, signal) =>
      new Promise((grant) => {
        const start = (): void => {
          signal?.removeEventListener('abort', start);
          waiting.splice(waiting.indexOf(entry), 1);
          grant(begin(alone));
        };
        const entry = { alone, start };
        waiting.push(entry);
        signal?.addEventListener('abort', start);
        if (signal?.aborted) start();
        else startNext();
      }),
    oneAtATime(): void {
      limit = 1;
    },
  };
}
