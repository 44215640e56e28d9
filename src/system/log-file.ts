import { appendFileSync } from 'node:fs';
import { startExcerpt } from './excerpt.ts';

/** A log keeps this many characters as they come, and the last TAIL_SIZE when it is closed. */
const LOG_LIMIT = 32 * 1024 * 1024;
const TAIL_SIZE = 64 * 1024;
const BUFFER_SIZE = 32 * 1024;

/** Each function throws if the file cannot be written. */
export interface LogFile {
  write(text: string): void;
  flush(): void;
  close(): void;
}

/** Writes are gathered, since each one wakes whoever watches the folder. */
export function openLog(file: string): LogFile {
  const excerpt = startExcerpt(LOG_LIMIT, TAIL_SIZE);
  let waiting = '';
  const append = (): void => {
    const text = waiting;
    waiting = '';
    appendFileSync(file, text, { mode: 0o600 });
  };
  return {
    write(text: string): void {
      waiting += excerpt.add(text);
      if (waiting.length > BUFFER_SIZE) append();
    },
    flush(): void {
      if (waiting) append();
    },
    close(): void {
      waiting += excerpt.rest();
      append();
    },
  };
}
