import { existsSync, lstatSync, readdirSync, readFileSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';

// These are kept apart from write-file.ts, which imports a library that the runner does not need.

export function statIfPresent(path: string): Stats | undefined {
  return unlessUnderFile(() => statSync(path, { throwIfNoEntry: false }));
}

/** Of a link, it describes the link itself. */
export function lstatIfPresent(path: string): Stats | undefined {
  return unlessUnderFile(() => lstatSync(path, { throwIfNoEntry: false }));
}

/** Node 20 throws if one of a path's folders is in fact a file. Later versions report that nothing is there. */
function unlessUnderFile(look: () => Stats | undefined): Stats | undefined {
  try {
    return look();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOTDIR') return undefined;
    throw error;
  }
}

export function readIfPresent(file: string): Buffer | undefined {
  return statIfPresent(file)?.isFile() ? readFileSync(file) : undefined;
}

export function readRecord<Value>(file: string): Value | undefined {
  const bytes = readIfPresent(file);
  return bytes && JSON.parse(bytes.toString());
}

/** The names in a folder. There are none if it is missing, or is a file or a link. */
export function namesIn(folder: string): string[] {
  return lstatIfPresent(folder)?.isDirectory() ? readdirSync(folder) : [];
}

/** Whether the path that these parts make leads to a folder. */
export function isFolder(...parts: string[]): boolean {
  const path = join(...parts);
  return existsSync(path) && statSync(path).isDirectory();
}
