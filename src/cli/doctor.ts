import { rmSync } from 'node:fs';
import { lockRepository } from '../controller/locks.ts';
import { openRepository } from '../git/repository.ts';
import { prepareRun } from '../launch/create.ts';
import { checkNoneInFlight } from '../launch/earlier-runs.ts';
import { describeLogin, findLogins } from '../launch/logins.ts';
import { preflight, type Ready, type RunFlags } from '../launch/preflight.ts';
import { type Project, readProject } from '../launch/project.ts';
import { ignoredEnvFiles, noBrowserInSandbox, uncopied } from '../launch/warnings.ts';
import { isRunnable } from '../plan/runnable.ts';
import { collecting, formatProblem, type Problem } from '../problem.ts';
import { count } from '../text/lists.ts';
import { shellWord } from '../text/plain.ts';
import { statusDisagreements } from '../tracker/disagreements.ts';
import type { Baseline } from '../verify/verifier.ts';
import { findCopiedFiles } from '../worktree/copied-files.ts';
import { baselineProgress, describeBaseline } from './baseline.ts';
import { onInterrupt } from './control-run.ts';
import type { Output } from './output.ts';
import { forPerson, print, printJson } from './output.ts';

interface Findings {
  found: string[];
  problems: Problem[];
  warnings: Problem[];
}

export default async function doctor(selection: string[], options: RunFlags & Output): Promise<number> {
  const findings: Findings = { found: [], problems: [], warnings: [] };
  const { found, problems, warnings } = findings;
  const flags = { ...options, proposeBoard: true };
  const ready = await collecting(problems, () => preflight(process.cwd(), selection, flags));
  const project = ready?.project ?? (await readProject(process.cwd(), flags, []));
  if (ready) {
    found.push(...describe(ready));
    warnings.push(
      ...(project.proposedBoard?.notices ?? []),
      ...(ready.plan?.notices ?? []),
      ...noBrowserInSandbox(project.config, ready.agents),
    );
    problems.push(...checkRunnable(ready));
    const { pull } = ready;
    if (pull?.unreachable) problems.push(pull.unreachable);
    else if (pull) found.push(`The remote lets you push. ${pull.description}`);
    warnings.push(...(pull?.notices ?? []));
    const baseline = await collecting(problems, () => tryChecks(ready, warnings));
    const [checks, ...notes] = baseline ? describeBaseline(baseline) : [];
    if (checks) found.push(checks);
    warnings.push(...notes.map((message) => ({ message, fix: '' })));
  } else warnings.push(...((await collecting([], () => uncopiedEnvFiles(project))) ?? []));
  const { tracker, dir } = project;
  // A board that cannot be read is among the problems already.
  if (tracker) warnings.push(...((await collecting([], () => statusDisagreements(tracker, dir))) ?? []));

  if (options.json) printJson({ ok: problems.length === 0, ...findings });
  else print([...listed(findings), '', forPerson(verdict(problems, ready))].join('\n'));
  return problems.length === 0 ? 0 : 2;
}

function listed({ found, problems, warnings }: Findings): string[] {
  const margin = ' '.repeat('note  '.length);
  const room = { columns: process.stdout.columns && process.stdout.columns - margin.length };
  const labelled = (label: string, text: string): string =>
    label.padEnd(margin.length) + forPerson(text, room).replace(/\n(?: {2})?(?=.)/g, `\n${margin}`);

  return [
    ...found.map((line) => labelled('ok', line)),
    ...warnings.map((warning) => labelled('note', formatProblem(warning))),
    ...problems.map((problem) => labelled('FAIL', formatProblem(problem))),
  ];
}

function verdict(problems: Problem[], ready: Ready | undefined): string {
  const toDo = `${count(problems.length, 'problem')} to put right before a run.`;
  if (!ready) return `${toDo} Setup and the tests are tried after that.`;
  if (problems.length > 0) return toDo;
  if (!ready.owing && ready.runPlan.tasks.length === 0) return 'All is in order, and every selected story is finished.';
  return ['Ready: storyloop run', ...process.argv.slice(3).map(shellWord)].join(' ');
}

async function uncopiedEnvFiles({ dir, config }: Project): Promise<Problem[]> {
  const repo = await openRepository(dir);
  return uncopied(await ignoredEnvFiles(dir), repo, await findCopiedFiles(repo, config.copy));
}

function checkRunnable({ owing, runPlan: { tasks }, project }: Ready): Problem[] {
  if (owing || tasks.length === 0 || tasks.some(({ skip, hold }) => skip === undefined && !hold)) return [];
  const message = 'No selected story can start.';
  return [{ file: project.tracker?.layout.board, message, fix: 'Settle the notes above, or select other stories.' }];
}

function describe({ project, plan, agents, runPlan }: Ready): string[] {
  const { tracker, loop, proposedBoard } = project;
  const made = proposedBoard ? ', which a run will make from the epics' : '';
  const stories = count(plan?.stories.filter(isRunnable).length ?? 0, 'story', 'stories');
  return [
    ...(tracker ? [`Board: ${tracker.layout.board}${made}, with ${stories} to run`] : []),
    `Loop: ${loop.name}`,
    `Agents: ${agents.join(', ') || 'none needed'}`,
    ...findLogins(project.config, agents).map(describeLogin),
    `git and tmux work, and commits go to ${runPlan.settings.branch ?? 'no branch, as HEAD is detached'}`,
  ];
}

async function tryChecks(ready: Ready, warnings: Problem[]): Promise<Baseline | undefined> {
  await lockRepository(ready.repo);
  checkNoneInFlight(ready.earlierRuns);
  const { workspace, baseline } = await prepareRun(ready, {
    query: 'doctor',
    // A stored baseline is not reused, because people often run `doctor` just after changing something on the machine.
    baseline: { onCommand: baselineProgress(process.stderr), afresh: true },
    interrupt: onInterrupt(),
    tell: (warning) => warnings.push(warning),
  });
  rmSync(workspace.run.dir, { recursive: true });
  return baseline;
}
