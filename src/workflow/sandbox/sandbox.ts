import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { programPath } from '../../installation.ts';
import { type Asked, SCRIPT_LIMITS, type Turn } from './protocol.ts';

/** A thread that scripts run in, so that the controller can always end them. */
export interface Sandbox {
  /**
   * Resolves to what the scripts have asked, or to a text that says why they cannot go on. It rejects once `signal` is
   * raised.
   */
  turn(turn: Turn): Promise<Asked[] | string>;
  close(): Promise<unknown>;
}

export interface SandboxOptions {
  signal: AbortSignal;
  /** The path of script-worker.js, where it is not beside this code. */
  program?: string;
  busyMs?: number;
}

export async function openSandbox({
  signal,
  program = programPath('script-worker'),
  busyMs = SCRIPT_LIMITS.busyMs,
}: SandboxOptions): Promise<Sandbox> {
  const resourceLimits = { maxOldGenerationSizeMb: SCRIPT_LIMITS.heapMb, maxYoungGenerationSizeMb: 8 };
  const worker = new Worker(program, { env: {}, execArgv: [], resourceLimits }).on('error', () => {});
  await once(worker, 'online');
  return {
    async turn(turn): Promise<Asked[] | string> {
      signal.throwIfAborted();
      const giveUp = new AbortController();
      const abort = (): void => giveUp.abort();
      const timer = setTimeout(abort, busyMs);
      signal.addEventListener('abort', abort);
      try {
        worker.postMessage(turn);
        return (await once(worker, 'message', { signal: giveUp.signal }))[0];
      } catch (error) {
        signal.throwIfAborted();
        if (giveUp.signal.aborted)
          return `The script computed for ${busyMs / 1000} seconds without waiting for an agent. Look for an endless loop.`;
        if ((error as NodeJS.ErrnoException).code !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
        return `The script went past its memory limit of ${SCRIPT_LIMITS.heapMb} MB. Look for an endless loop.`;
      } finally {
        clearTimeout(timer);
        signal.removeEventListener('abort', abort);
      }
    },
    close: () => worker.terminate(),
  };
}
