import { oneLine } from '../text/plain.ts';
import type { ProcessExit } from './adapter.ts';

/** How a process ended, with its last words, for when its own events give no reason. */
export function describeExit({ code, signal, stderrTail }: ProcessExit): string {
  const how = signal === null ? `exited with code ${code}` : `was ended by ${signal}`;
  const lastWords = oneLine(stderrTail).slice(-300);
  return lastWords === '' ? how : `${how}: ${lastWords}`;
}
