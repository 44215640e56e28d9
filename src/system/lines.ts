import type { Readable } from 'node:stream';
import { mask } from '../secrets/secrets.ts';

/** The most characters in a line of output. Of a longer line, only the start is passed on. */
export const LINE_LIMIT = 1024 * 1024;
const KEPT_OF_LONG_LINE = 4096;

/** Passes on the stream's lines with secrets masked, in batches. The function returned passes on an unfinished last line. */
export function readLines(stream: Readable, secrets: string[], onLines: (lines: string[]) => void): () => void {
  let unfinished = '';
  let skipping = false;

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
  };
  stream.setEncoding('utf8').on('data', take);

  return () => {
    if (unfinished) onLines([clean(unfinished)]);
    unfinished = '';
  };
}
