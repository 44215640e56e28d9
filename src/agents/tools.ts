/** `Bash` for the entry `Bash(npm test *)` of a step's `tools`. */
export function toolName(entry: string): string {
  return entry.split('(', 1)[0] ?? entry;
}
