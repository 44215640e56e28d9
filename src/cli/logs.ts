import { type RunState, stepOf, taskOf } from '../core/state.ts';
import { isOver } from '../core/step-state.ts';
import { findRun, type RunPaths } from '../journal/paths.ts';
import { type Listener, readJournal } from '../journal/read.ts';
import { oneLine } from '../text/plain.ts';
import { attemptRecord, attemptText } from '../views/attempt-log.ts';
import { followRun } from '../views/follow.ts';
import { narrate, subjectOf, timedLine } from '../views/narrate.ts';
import { wholeResults } from '../views/results.ts';
import { viewRun } from '../views/run-view.ts';
import { viewTask } from '../views/task-view.ts';
import { print, printJson } from './output.ts';
import { findInRuns } from './story-runs.ts';
import { findTarget, noSuchStep, stepIdsOf } from './target.ts';

interface Options {
  json?: boolean;
  follow?: boolean;
  step?: string;
  run?: string;
}

export default async function logs(story: string | undefined, options: Options): Promise<void> {
  const run = story === undefined ? findRun(process.cwd(), options.run) : (await findInRuns(story, options.run)).run;
  if (options.step !== undefined) checkStep(readJournal(run.journal).state, options.step);
  const records: unknown[] = [];
  // A document cannot be printed until it is whole, so following gives a line for each record.
  const emit = (record: unknown): void => void (options.follow ? print(JSON.stringify(record)) : records.push(record));
  await (story === undefined ? showCourse(run, options, emit) : showAttempts(run, story, options, emit));
  if (options.json && !options.follow)
    printJson({ run: run.id, [story === undefined ? 'events' : 'attempts']: records });
}

function checkStep({ plan }: RunState, step: string): void {
  const ids = stepIdsOf(plan);
  if (!ids.includes(step)) throw noSuchStep('This run', step, ids);
}

async function showCourse(run: RunPaths, options: Options, emit: (record: unknown) => void): Promise<void> {
  const show: Listener = (event, state) => {
    const narration = narrate(event, state);
    const { task, step } = subjectOf(event, state);
    if (!narration || (options.step !== undefined && step !== options.step)) return;
    const result = event.type === 'attempt-ended' && event.outcome.kind === 'passed' ? event.outcome.output : undefined;
    if (options.json) emit({ at: event.at, type: event.type, task, step, text: narration.text, result });
    else print(timedLine(event, narration));
  };
  const follower = followRun(run, show);
  while (options.follow && follower.isGoing() && !process.stdout.errored) await follower.advance(show);
  const results =
    !options.json && options.step === undefined && wholeResults(viewRun(follower.state, follower.moment()));
  if (results) print(`\n${results}`);
}

async function showAttempts(
  run: RunPaths,
  story: string,
  options: Options,
  emit: (record: unknown) => void,
): Promise<void> {
  const follower = followRun(run);
  const { state } = follower;
  const target = findTarget(state, story);
  const task = taskOf(state, target.task);
  const step = target.step ?? options.step;
  const isOpen = (): boolean =>
    state.open.has(task) && !(target.step !== undefined && isOver(stepOf(task, target.step)));
  const keepsOn = (): boolean => Boolean(options.follow) && follower.isGoing() && !process.stdout.errored;
  let shown = 0;
  for (let next = 0; next < task.attempts.length || (keepsOn() && isOpen()); ) {
    const attempt = state.attempts.get(task.attempts[next] ?? 0);
    if (!attempt) {
      await follower.advance();
      continue;
    }
    next++;
    if (step !== undefined && attempt.step !== step) continue;
    shown++;
    const more = async (): Promise<boolean> => !attempt.end && keepsOn() && follower.advance().then(() => true);
    if (options.json) {
      while (await more());
      emit(attemptRecord(run, attempt));
    } else for await (const text of attemptText(run, attempt, more)) process.stdout.write(text);
  }
  if (shown > 0 || options.json) return;
  const { key, reason } = viewTask(state, task, follower.moment());
  print(oneLine(`${key} has had no attempt${step ? ` at ${step}` : ''} in this run. ${reason}`));
}
