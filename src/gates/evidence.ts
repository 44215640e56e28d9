import type { Deferral } from '../bmad/story-record.ts';
import type { Remark } from '../core/terms.ts';
import { clip } from '../text/plain.ts';
import type { Failure, Verdict } from './check.ts';

const MOST_ITEMS = 30;

export const PASS: Verdict = { ok: true };

/** A failure whose first line stands by itself. */
export function fail(found: string, ...rest: string[]): Failure {
  return { ok: false, evidence: [found, ...rest].filter(Boolean).join('\n') };
}

export function bullets(items: string[]): string {
  const shown = items.slice(0, MOST_ITEMS).map((item) => `- ${clip(item, 400)}`);
  return [...shown, ...(items.length > MOST_ITEMS ? [`- and ${items.length - MOST_ITEMS} more`] : [])].join('\n');
}

/** The first item and how many follow, for a first line. */
export function firstOf(items: string[]): string {
  return `${clip(items[0] ?? '', 120)}${items.length > 1 ? ` (and ${items.length - 1} more)` : ''}`;
}

export function deferralRemarks(deferrals: Deferral[]): Remark[] {
  return deferrals.map(({ kind, text, reason }) =>
    kind === 'task'
      ? { kind: 'deferred task', text: clip(`${text} (deferred: ${reason})`, 500) }
      : { kind: 'deferred finding', text: clip(text, 500) },
  );
}
