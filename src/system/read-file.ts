import { readFileSync, statSync } from 'node:fs';

// Apart from the writers, which need a library that the runner does without.

export function readIfPresent(file: string): Buffer | undefined {
  return statSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file) : undefined;
}

export function readRecord<Value>(file: string): Value | undefined {
  const bytes = readIfPresent(file);
  return bytes && JSON.parse(bytes.toString());
}
