import { count, joined } from '../text/lists.ts';
import type { Checks } from './model.ts';
/** What the checks showed of a commit, for the Markdown report and for the page. */
export function checksLine({ passed, tests }: Checks, asCode: (command: string) => string): string {
  if (passed === null) return 'they passed on this commit. The run did not record which they were.';
  if (passed.length === 0) return 'none ran.';
  const counts = tests && joined(', ', count(tests.passed, 'test'), tests.skipped > 0 && `${tests.skipped} skipped`);
  return `${passed.map(asCode).join(', ')} passed on this commit${counts ? ` (${counts})` : ''}.`;
}
