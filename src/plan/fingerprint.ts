import { sha256 } from '../text/hash.ts';

/** Enough to notice a change. Spacing and line endings are none. */
export function fingerprint(text: string): string {
  return sha256(text.replace(/\s+/g, ' ').trim()).slice(0, 8);
}
