import type { Readable } from 'node:stream';
import { mask } from './secrets.ts';

/** The most characters in a line of output. Of a longer line, only the start is passed on. */
export const LINE_LIMIT = 1024 * 1024;
const KEPT_OF_LONG_LINE = 4096;
/** The lines of a small batch are garbage before V8 would move them to its old space. */
const BATCH_SIZE = 2048;
/** Left to itself, V8 lets a flood of output pile up some 80 MB of garbage. Only the runner is started with `gc`. */
const COLLECT_EVERY = 256 * 1024;

/** Passes on the stream's lines with secrets masked, in batches. The function returned passes on an unfinished last line. */
export function readLines(stream: Readable, secrets: string[], onLines: (lines: string[]) => void): () => void {
  let unfinished = '';
  let skipping = false;
  let uncollected = 0;
  const clean = (line: string): string =>
    line.length > LINE_LIMIT
      ? `${mask(line, secrets).slice(0, KEPT_OF_LONG_LINE)} [cut: past the line limit of ${LINE_LIMIT} characters]`
      : mask(line, secrets);

  const take = (chunk: string): void => {
    const lines = chunk.split('\n');
    if (skipping) lines.shift();
    if (lines.length > 0) {
      lines[0] = unfinished + lines[0];
      skipping = (lines.at(-1) ?? '').length > LINE_LIMIT;
      unfinished = skipping ? '' : (lines.pop() ?? '');
    }
    onLines(lines.map(clean));
    uncollected += skipping ? 0 : chunk.length;
    if (uncollected < COLLECT_EVERY) return;
    uncollected = 0;
    globalThis.gc?.();
  };
  stream.setEncoding('utf8').on('data', (chunk: string) => {
    for (let at = 0; at < chunk.length; at += BATCH_SIZE) take(chunk.slice(at, at + BATCH_SIZE));
  });

  return () => {
    if (unfinished) onLines([clean(unfinished)]);
    unfinished = '';
  };
}
