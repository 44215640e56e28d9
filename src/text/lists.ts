/** The first few items, and how many more there are. */
export function someOf(items: readonly string[], most = 10): string {
  const more = items.length - most;
  return `${items.slice(0, most).join(', ')}${more > 0 ? ` and ${more} more` : ''}`;
}

export function count(amount: number, one: string, many = `${one}s`): string {
  return `${amount} ${amount === 1 ? one : many}`;
}

/** Joins the parts, leaving out those that are empty, false or undefined. */
export function joined(separator: string, ...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(separator);
}

/** The items of words such as `a,b` and `c`, as a flag that may be repeated or a list in a file gives them. */
export function splitAtCommas(words: readonly string[]): string[] {
  return words.flatMap((word) => word.split(',')).map((item) => item.trim());
}
