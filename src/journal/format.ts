import { crc32 } from 'node:zlib';
import type { Stamped } from '../core/events.ts';

/** Raise this, with a migration and a recorded run, whenever an older release could misread a new journal. */
export const FORMAT = 1;

export type Line = Stamped & { seq: number; format?: number };

// A line is one JSON object that opens with the checksum of the rest of it.
const HEAD_LENGTH = '{"crc":"00000000",'.length;

export function encodeLine(line: Line): string {
  const rest = JSON.stringify(line).slice(1);
  return `${head(rest)}${rest}\n`;
}

/** Undefined if the line is not as it was written. */
export function decodeLine(text: string): Line | undefined {
  return text.startsWith(head(text.slice(HEAD_LENGTH))) && text.length > HEAD_LENGTH ? JSON.parse(text) : undefined;
}

function head(rest: string): string {
  return `{"crc":"${crc32(rest).toString(16).padStart(8, '0')}",`;
}
