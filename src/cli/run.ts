import type { CheckoutInputs } from '../launch/checkout-inputs.ts';
import { checkoutInputs } from '../launch/checkout-inputs.ts';
import { beginRun, type Creation, prepareRun } from '../launch/create.ts';
import { detach } from '../launch/detach.ts';
import { runCommandLine } from '../launch/drift.ts';
import { checkNoneInFlight } from '../launch/earlier-runs.ts';
import { addFirstBoard } from '../launch/paperwork.ts';
import { preflight, type Ready, type RunFlags } from '../launch/preflight.ts';
import { previewText } from '../launch/preview.ts';
import { pullNotices } from '../launch/pull-request.ts';
import { withoutMending } from '../launch/tasks.ts';
import { UserError } from '../problem.ts';
import { someOf } from '../text/lists.ts';
import { findProjectDir } from '../tracker/find-layout.ts';
import { hasFailures } from '../verify/known-failures.ts';
import type { Verifier } from '../verify/verifier.ts';
import { baselineProgress, describeBaseline } from './baseline.ts';
import { controlRun, onInterrupt, outliveTerminal, reportDetached, reportEnd, takeControl } from './control-run.ts';
import type { Output } from './output.ts';
import { forPerson, printerFor, printJson, tell } from './output.ts';
import { finishCutOffPaperwork } from './paperwork.ts';
import { noteTakenBackBeforeRun } from './taken-back.ts';

export type RunOptions = RunFlags & Output & { detach?: boolean };

export default async function run(selection: string[], options: RunOptions): Promise<number> {
  outliveTerminal();
  const projectDir = findProjectDir(process.cwd());
  await finishCutOffPaperwork(projectDir);
  const reopened = await noteTakenBackBeforeRun(projectDir);
  if (reopened.length > 0) {
    const message = `You changed the commits under ${someOf(reopened)}. That undelivered work is kept, and lands again in a run that selects it.`;
    tell(options)({ message, fix: '' });
  }
  const ready = await preflight(process.cwd(), selection, { ...options, proposeBoard: true });
  const inputs = await checkoutInputs(ready, options.input ?? []);
  const say = printerFor(options);
  say(forPerson(`${previewText(ready.project, ready.plan)}\n`));
  if (ready.owing || ready.runPlan.tasks.some(({ skip }) => skip === undefined)) {
    for (const notice of addFirstBoard(ready)) tell(options)(notice);
    return start(ready, options, { command: runCommandLine(selection, options) }, inputs);
  }

  if (ready.runPlan.tasks.length > 0) {
    throw new UserError({
      file: ready.project.tracker?.layout.board,
      message: 'None of the selected stories has a status that storyloop can run.',
      fix: 'Set those to run to backlog, ready-for-dev, in-progress or review.',
    });
  }
  say('Nothing to do: every selected story is finished.');
  if (selection.length > 0) say('To change one: storyloop rework STORY "…". To take one back: storyloop undo STORY');
  if (options.json)
    printJson({ ...options.alongside, run: null, state: 'done', stories: [], usage: { usd: 0, tokens: 0, ms: 0 } });
  return 0;
}

/** Makes a new run of what has been checked, and controls it here or in tmux. */
export async function start(
  ready: Ready,
  options: RunOptions,
  extra?: Creation['extra'],
  inputs?: CheckoutInputs,
): Promise<number> {
  for (const notice of [...(inputs?.notices ?? []), ...(ready.pull ? pullNotices(ready.pull) : [])])
    tell(options)(notice);
  const unlock = await takeControl(ready.repo);
  checkNoneInFlight(ready.earlierRuns);
  const baseline = { onCommand: baselineProgress(process.stderr), mends: options.mend };
  const creation: Creation = { interrupt: onInterrupt(), tell: tell(options), baseline, extra, inputs };
  const verifier = await create(ready, creation, options);
  if (!verifier) return 130;
  const { workspace } = verifier;
  if (!options.detach)
    return reportEnd(workspace.run, await controlRun({ verifier, interrupt: creation.interrupt }, options), options);
  unlock();
  await detach(ready.repo, workspace.run);
  return reportDetached(workspace.run, options);
}

/** Undefined if a person interrupts the first run of the tests. */
async function create(ready: Ready, creation: Creation, { json, mend }: RunOptions): Promise<Verifier | undefined> {
  const prepared = await prepareRun(ready, creation).catch((error) => {
    if (!creation.interrupt.aborted) throw error;
  });
  if (!prepared) return undefined;
  if (prepared.baseline) printerFor({ json })(forPerson(describeBaseline(prepared.baseline, mend).join('\n')));
  if (mend && prepared.baseline && !hasFailures(prepared.baseline))
    ready.runPlan.tasks = withoutMending(ready.runPlan.tasks);
  await beginRun(ready, prepared.workspace, creation);
  return prepared;
}
