import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Json } from '../../core/terms.ts';
import { readInput } from '../../limits.ts';
import { oneLine, plain } from '../../text/plain.ts';
import type { Progress, StreamReader } from '../adapter.ts';
import { describeExit } from '../exit.ts';
import { fields, text } from '../json.ts';
import { lastJson } from '../last-json.ts';

/** In characters, from the end: what is searched for a result, and what is reported as the last message. */
const SEARCHED = 1024 * 1024;
const REPORTED = 64 * 1024;

export function commandReader(options: Json): StreamReader {
  const resultFile = join(text(fields(options).tmp), 'output.json');
  let tail = '';
  let activity: string | undefined;
  const progress = (): Progress => ({ usage: { usd: 0, tokens: 0 }, activity });
  return {
    read(line) {
      const shown = plain(line);
      tail += `${shown}\n`;
      if (tail.length > 2 * SEARCHED) tail = tail.slice(-SEARCHED);
      activity = oneLine(shown.slice(0, 200)) || activity;
      return [shown];
    },
    progress,
    isOver: () => false,
    report: (exit) => ({
      ...progress(),
      ending: exit.code === 0 ? { kind: 'finished' } : { kind: 'crashed', reason: `It ${describeExit(exit)}` },
      text: tail.slice(-REPORTED).trim(),
      output: existsSync(resultFile) ? readResult(resultFile) : lastJson(tail.slice(-SEARCHED)),
    }),
  };
}

/** A file that cannot be read is no result, which the step's gate then reports. */
function readResult(file: string): Json | undefined {
  try {
    return lastJson(readInput(file, 'checked file'));
  } catch {
    return undefined;
  }
}
