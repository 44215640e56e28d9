import { createHash } from 'node:crypto';

/** Enough to notice a change. Spacing and line endings are none. */
export function fingerprint(text: string): string {
  return createHash('sha256').update(text.replace(/\s+/g, ' ').trim()).digest('hex').slice(0, 8);
}
