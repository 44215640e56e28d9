import { sha256 } from '../text/hash.ts';

/** A short hash that shows whether a text has changed. It ignores spacing and line endings. */
export function fingerprint(text: string): string {
  return sha256(text.replace(/\s+/g, ' ').trim()).slice(0, 8);
}
