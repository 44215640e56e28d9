// An id is a whole token: FR-1 is not found in NFR-1, FR-10 or FR-1.2.
const BEFORE = String.raw`(?<!\w|\d\.(?=\d))`;
const AFTER = String.raw`(?!\w|\.\d)`;

/** The distinct matches of a regular expression that are whole tokens. */
export function findIds(text: string, pattern: string): string[] {
  const ids = new Set<string>();
  for (const [id] of text.matchAll(new RegExp(`(?<!\\w)(?:${pattern})(?!\\w)`, 'gm'))) if (id) ids.add(id);
  return [...ids];
}

export function missingIds(ids: string[], texts: string[]): string[] {
  const longestFirst = ids.toSorted((a, b) => b.length - a.length);
  const anyId = longestFirst.map((id) => id.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|');
  const missing = new Set(ids);
  for (const text of texts) {
    for (const [id] of text.matchAll(new RegExp(`${BEFORE}(?:${anyId})${AFTER}`, 'g'))) missing.delete(id);
  }
  return [...missing];
}

export function isPattern(pattern: string): boolean {
  try {
    return !new RegExp(pattern).test('');
  } catch {
    return false;
  }
}
