import { createReadStream, existsSync } from 'node:fs';
import { join } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import type { Attempt } from '../core/state.ts';
import { ATTEMPT_FILES } from '../journal/attempt-files.ts';
import type { Audit } from '../journal/audit.ts';
import { attemptDir, type RunPaths } from '../journal/paths.ts';
import { readIfPresent, readRecord } from '../system/read-file.ts';
import { formatDuration } from '../text/duration.ts';
import { joined } from '../text/lists.ts';
import { oneLine, plain } from '../text/plain.ts';
import { formatClock, formatCost } from './format.ts';
import { resultText } from './results.ts';

/** An attempt as `logs --json` gives it. */
export function attemptRecord(run: RunPaths, attempt: Attempt): object {
  const { id, task, step, number, agent, startedAt, end } = attempt;
  const dir = attemptDir(run, attempt);
  return {
    ...{ id, task, step, number, agent, startedAt, dir },
    ms: end?.ms,
    usage: end?.usage,
    outcome: end?.outcome ?? null,
    checks: checksIn(dir),
    output: readIfPresent(join(dir, ATTEMPT_FILES.output))?.toString() ?? '',
    checksOutput: readIfPresent(join(dir, ATTEMPT_FILES.checks))?.toString() ?? '',
  };
}

/** What the agent and the checks printed, and then the verdict. `more` waits, and says whether to look again. */
export async function* attemptText(
  run: RunPaths,
  attempt: Attempt,
  more: () => Promise<boolean>,
): AsyncGenerator<string> {
  const dir = attemptDir(run, attempt);
  const { task, step, number, agent, startedAt } = attempt;
  yield `── ${oneLine(joined(' · ', `${task} ${step}`, `attempt ${number}`, agent?.name, formatClock(startedAt)))}\n`;
  const [output, checks] = [tail(join(dir, ATTEMPT_FILES.output)), tail(join(dir, ATTEMPT_FILES.checks))];
  let last = output;
  do {
    for (const log of [output, checks]) {
      for await (const text of log()) {
        if (log !== last) yield log === checks ? '── setup and checks\n' : '── output\n';
        last = log;
        yield text;
      }
    }
  } while (await more());
  yield `${verdictLines(attempt, checksIn(dir)).join('\n')}\n\n`;
}

/** Each call gives what the file has gained since the last. */
function tail(file: string): () => AsyncGenerator<string> {
  const decoder = new StringDecoder('utf8');
  let start = 0;
  return async function* () {
    if (!existsSync(file)) return;
    for await (const chunk of createReadStream(file, { start })) {
      start += chunk.length;
      yield plain(decoder.write(chunk));
    }
  };
}

export function checksIn(dir: string): Audit['checks'] {
  try {
    return readRecord<Audit>(join(dir, ATTEMPT_FILES.audit))?.checks ?? [];
  } catch (error) {
    // A crash has cut the file short.
    if (error instanceof SyntaxError) return [];
    throw error;
  }
}

function verdictLines({ end }: Attempt, checks: Audit['checks']): string[] {
  if (!end) return ['── not finished'];
  const { outcome, ms, usage } = end;
  const indented = (text: string): string => plain(text).replace(/^(?=.)/gm, '    ');
  const isExplained = checks.some(({ ok }) => !ok);
  return [
    `── ${joined(' · ', outcome.kind, formatDuration(ms), usage && formatCost(usage))}`,
    ...checks.map(({ name, ok, evidence }) =>
      joined('\n', `  ${ok ? '✓' : '✗'} ${oneLine(name)}`, evidence && indented(evidence)),
    ),
    ...(outcome.kind === 'passed' && outcome.output ? ['  result', indented(resultText(outcome.output))] : []),
    ...('reason' in outcome && !isExplained ? [indented(outcome.reason)] : []),
  ];
}
