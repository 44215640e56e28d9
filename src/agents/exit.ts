import { oneLine } from '../text/plain.ts';
import type { ProcessExit } from './adapter.ts';

export const CHOOSE_MODEL =
  'Name a model that your account has, with --agent or in the routes of .storyloop/config.yaml.';

/** How a process ended, with its last words, for when its own events give no reason. */
export function describeExit({ code, signal, stderrTail }: ProcessExit): string {
  const how = signal === null ? `exited with code ${code}` : `was ended by ${signal}`;
  const lastWords = oneLine(stderrTail).slice(-300);
  return lastWords === '' ? how : `${how}: ${lastWords}`;
}
