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
const BLOCK = 2048;

export function commandReader(options: Json): StreamReader {
  const resultFile = join(text(fields(options).tmp), 'output.json');
  const tail = startTail();
  let lastWords = '';
  const progress = (): Progress => ({
    usage: { usd: 0, tokens: 0 },
    activity: oneLine(lastWords.slice(0, 200)) || undefined,
  });
  return {
    read(line) {
      const shown = plain(line);
      tail.add(shown);
      if (shown.trim() !== '') lastWords = shown;
      return [shown];
    },
    progress,
    isOver: () => false,
    report: (exit) => ({
      ...progress(),
      ending: exit.code === 0 ? { kind: 'finished' } : { kind: 'crashed', reason: `It ${describeExit(exit)}` },
      text: tail.last(REPORTED).trim(),
      output: existsSync(resultFile) ? readResult(resultFile) : lastJson(tail.last(SEARCHED)),
    }),
  };
}

/** Lines are joined as they come: kept apart, or added to one string, short ones take many times their size. */
function startTail(): { add(line: string): void; last(size: number): string } {
  const blocks: string[] = [];
  let lines: string[] = [];
  let [inBlocks, inLines] = [0, 0];
  return {
    add(line): void {
      lines.push(line);
      inLines += line.length + 1;
      if (inLines < BLOCK) return;
      blocks.push(lines.join('\n'));
      inBlocks += inLines;
      [lines, inLines] = [[], 0];
      while (inBlocks - (blocks[0] ?? '').length > SEARCHED + 1) inBlocks -= (blocks.shift() ?? '').length + 1;
    },
    last: (size) => [...blocks, ...lines, ''].join('\n').slice(-size),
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
