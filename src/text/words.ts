/** A text's words in lower case, without the punctuation and emphasis that agents and formatters alter. */
export function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
}

/** The same for two texts that differ only in case, spacing or punctuation. */
export function wordingOf(text: string): string {
  return wordsOf(text).join(' ');
}

/** How much of `part` is in `whole`, word by word, from 0 to 1. */
export function shareIn(part: ReadonlySet<string>, whole: ReadonlySet<string>): number {
  return part.size === 0 ? 0 : [...part].filter((word) => whole.has(word)).length / part.size;
}

/** Whether the text has the phrase's words next to each other, each as a whole word. */
export function hasPhrase(text: string, phrase: string): boolean {
  return ` ${wordingOf(text)} `.includes(` ${wordingOf(phrase)} `);
}
