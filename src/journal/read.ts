import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import type { Stamped } from '../core/events.ts';
import { apply, beginState } from '../core/fold.ts';
import type { RunState } from '../core/state.ts';
import { UserError } from '../problem.ts';
import { decodeLines, FORMAT, type Line } from './format.ts';
import { upgradeEvent } from './migrate.ts';

const BATCH_BYTES = 64 * 1024;

/** A journal as far as it has been read. */
export interface Reading {
  file: string;
  state: RunState;
  /** The format that the run began in. */
  format: number;
  /** The whole lines read, and their bytes. What follows is a line that is being written, or was cut by a crash. */
  lines: number;
  bytes: number;
}

export type Listener = (event: Stamped, state: RunState) => void;

export function readJournal(file: string, listener?: Listener): Reading {
  const reading: Partial<Reading> & Omit<Reading, 'state'> = { file, format: FORMAT, lines: 0, bytes: 0 };
  readOn(reading, listener);
  if (reading.state) return { ...reading, state: reading.state };
  throw new UserError({ file, message: 'The run was cut off before it began.', fix: 'storyloop run' });
}

/** Folds in the lines that were added since the last reading. */
export function readOn(reading: Partial<Reading> & Omit<Reading, 'state'>, listener?: Listener): void {
  const added = readFrom(reading.file, reading.bytes);
  for (const batch of batchesOf(added)) {
    for (const line of decodeBatch(reading, batch).map(upgradeEvent)) {
      if (reading.state) apply(reading.state, line);
      else if (line.type === 'run-started') reading.state = beginState(line);
      else throw damaged(reading.file, 1);
      reading.format = line.format ?? reading.format;
      reading.lines++;
      listener?.(line, reading.state);
    }
    reading.bytes += batch.length;
  }
}

/** Pieces that each end with a whole line. */
function* batchesOf(bytes: Buffer): Generator<Buffer> {
  const whole = bytes.lastIndexOf('\n') + 1;
  for (let from = 0, to = 0; from < whole; from = to) {
    to = bytes.indexOf('\n', Math.min(from + BATCH_BYTES, whole - 1)) + 1;
    yield bytes.subarray(from, to);
  }
}

function decodeBatch({ file, lines: before }: Omit<Reading, 'state'>, batch: Buffer): Line[] {
  const texts = batch.toString().split('\n').slice(0, -1);
  if (before === 0) checkFormat(file, texts[0] ?? '');
  const lines = decodeLines(texts);
  const wrong = texts.findIndex((_, index) => lines[index]?.seq !== before + index + 1);
  if (wrong >= 0) throw damaged(file, before + wrong + 1);
  return lines;
}

function readFrom(file: string, offset: number): Buffer {
  const fd = openSync(file, 'r');
  try {
    const buffer = Buffer.allocUnsafe(Math.max(0, fstatSync(fd).size - offset));
    return buffer.subarray(0, readSync(fd, buffer, 0, buffer.length, offset));
  } finally {
    closeSync(fd);
  }
}

/** This comes before the checksum, which a later format may work out differently. */
function checkFormat(file: string, firstLine: string): void {
  const format = Number(/"format":(\d+)/.exec(firstLine.slice(0, 100))?.[1]);
  if (!(format > FORMAT)) return;
  throw new UserError({
    file,
    line: 1,
    message: `The run is stored in format ${format}, and this storyloop reads up to ${FORMAT}. It was left as it is.`,
    fix: 'Upgrade storyloop.',
  });
}

function damaged(file: string, line: number): UserError {
  return new UserError({
    file,
    line,
    message: 'The journal is damaged at this line. It was left as it is.',
    fix: "Restore it from a backup, or move its folder elsewhere and start a new run, which goes on in the stories' worktrees and says how to take what had landed.",
  });
}
