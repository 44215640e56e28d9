/** The first few items, and how many more there are. */
export function someOf(items: readonly string[], most = 10): string {
  const more = items.length - most;
  return `${items.slice(0, most).join(', ')}${more > 0 ? ` and ${more} more` : ''}`;
}
