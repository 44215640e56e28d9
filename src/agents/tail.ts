import { closeSync, openSync, readdirSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { StringDecoder } from 'node:string_decoder';

const CHUNK_BYTES = 64 * 1024;

/** Each call of the result gives the whole lines that the file has gained. One that cannot be read has none. */
export function tailFile(file: string): () => Iterable<string> {
  const decoder = new StringDecoder();
  let offset = 0;
  let partial = '';
  return function* newLines(): Iterable<string> {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    for (let size = readAt(file, offset, chunk); size > 0; size = readAt(file, offset, chunk)) {
      offset += size;
      const lines = decoder.write(chunk.subarray(0, size)).split('\n');
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? '';
      yield* lines;
    }
  };
}

/** None if the folder cannot be read, as when a CLI has not made it yet. */
export function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => join(folder, name));
  } catch {
    return [];
  }
}

function readAt(file: string, offset: number, chunk: Buffer): number {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, 'r');
    return readSync(descriptor, chunk, 0, chunk.length, offset);
  } catch {
    return 0;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
