import type { Request } from '../core/events.ts';
import { refusal } from '../core/refusals.ts';
import type { RunState } from '../core/state.ts';
import { afterLanding, sendRequest } from '../journal/inbox.ts';
import { currentRuns, findRun, findRunsHome, listRuns, type RunPaths } from '../journal/paths.ts';
import { type Reading, readJournal } from '../journal/read.ts';
import { noteDrift } from '../launch/drift.ts';
import { refuseUnfitRequest } from '../launch/refuse-request.ts';
import { formatProblem, UserError, unlessDamaged } from '../problem.ts';
import { joined } from '../text/lists.ts';
import { oneLine, plain, shellWord } from '../text/plain.ts';
import { refreshStateDocument } from '../views/state-document.ts';
import { print, printAside, printJson } from './output.ts';

export const NOT_GOING = 'The run is not going at the moment. To go on: storyloop resume';

type Ask = (state: RunState) => { request: Request; said: string };

/** Sends the current run a request, and says what comes of it. */
export async function steer({ json }: { json?: boolean }, ask: Ask): Promise<void> {
  const { run, reading } = await runToAsk(ask);
  const { request, said } = ask(reading.state);
  await refuseUnfitRequest(run, reading.state.tasks, request);
  const controlled = await sendRequest(run, request, reading);
  if (!controlled) refreshStateDocument(run, reading);
  const drift = request.type === 'retried' || request.type === 'answered' ? noteDrift(run) : undefined;
  if (drift) printAside(plain(`Note: ${formatProblem(drift)}`));
  if (json) printJson({ run: run.id, request, controlled });
  else print(joined('\n', oneLine(said), !controlled && NOT_GOING));
}

/** Of the current runs, the first that would grant the request. Or else the run whose refusal says the most. */
export async function runToAsk(
  ask: (state: RunState) => { request: Request },
): Promise<{ run: RunPaths; reading: Reading }> {
  const cwd = process.cwd();
  const asked = (run: RunPaths): { run: RunPaths; reading: Reading; request: Request } | undefined =>
    unlessDamaged(() => {
      const reading = readJournal(run.journal);
      return { run, reading, request: ask(reading.state).request };
    });
  let knowing = currentRuns(cwd).flatMap((run) => asked(run) ?? []);
  if (knowing.every(({ reading, request }) => refusal(reading.state, request))) {
    // The user may have taken the story off their branch while no controller was there to see it.
    for (const { run } of knowing.filter(({ reading, request }) => afterLanding(reading.state, request)))
      await (await import('./taken-back.ts')).noteTakenBack(run);
    knowing = knowing.flatMap(({ run }) => asked(run) ?? []);
  }
  const best =
    knowing.find(({ reading, request }) => !refusal(reading.state, request)) ??
    knowing.find(({ reading, request }) => !afterLanding(reading.state, request)) ??
    knowing[0];
  if (best) return best;
  // The story may have landed in an earlier run, which can only refuse.
  for (const run of listRuns(findRunsHome(cwd)).reverse()) {
    const earlier = asked(run);
    if (!earlier) continue;
    if (!afterLanding(earlier.reading.state, earlier.request)) break;
    if ('task' in earlier.request) await refuseIfOpenAgain(earlier.request.task);
    return earlier;
  }
  const run = findRun(cwd);
  return { run, reading: readJournal(run.journal) };
}

/** An earlier run still has a story as landed that has since been undone or reset away. */
async function refuseIfOpenAgain(key: string): Promise<void> {
  const story = await (await import('./story-runs.ts')).findOnBoard(key);
  if (story?.status !== 'backlog') return;
  throw new UserError({
    message: `${key} is "backlog" on the board, and is not part of the current run.`,
    fix: `storyloop run ${shellWord(key)}`,
  });
}
