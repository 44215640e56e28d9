import type { Complexity } from '../core/terms.ts';

export const COMPLEXITIES = ['low', 'medium', 'high'] as const satisfies Complexity[];

const HARD_SUBJECTS = [
  /\b(?:authenticat|authoriz|oauth|encrypt|security|permission)/,
  /\b(?:migrat|schema change|backfill)/,
  /\b(?:concurren|race condition|real-?time|websocket|distributed)/,
  /\b(?:payment|billing|refund)/,
  /\b(?:third-party|external api|webhook)/,
  /\b(?:performance|latency|throughput)/,
  /\b(?:refactor|architecture|rewrite)/,
];

/** A rough guess from a story's text; docs/planning.md has the table. With no text there is no reason to lean. */
export function scoreComplexity(text: string): Complexity {
  if (text.trim() === '') return 'medium';
  const lower = text.toLowerCase();
  const criteria = lower.match(/^[-*> \t]{0,12}(?:given\b|\d{1,3}[.)] |\[[ x]\]|ac-?\d)/gm)?.length ?? 0;
  const score =
    Math.min(4, Math.floor(text.length / 1000)) +
    Math.min(4, Math.floor(criteria / 3)) +
    HARD_SUBJECTS.filter((subject) => subject.test(lower)).length;
  return score <= 1 ? 'low' : score <= 4 ? 'medium' : 'high';
}
