import { rmSync } from 'node:fs';
import { statusDisagreements } from '../bmad/disagreements.ts';
import { lockRepository } from '../controller/locks.ts';
import { prepareRun } from '../launch/create.ts';
import { checkNoneInFlight } from '../launch/inherit.ts';
import { preflight, type Ready, type RunFlags } from '../launch/preflight.ts';
import { collecting } from '../launch/project.ts';
import { isRunnable } from '../plan/standing.ts';
import { formatProblem, type Problem } from '../problem.ts';
import { plain } from '../text/plain.ts';
import { count } from '../views/format.ts';
import { type Output, onInterrupt } from './conduct.ts';
import { print, printJson } from './report.ts';
import { describeTests } from './run.ts';

export default async function doctor(selection: string[], options: RunFlags & Output): Promise<number> {
  const problems: Problem[] = [];
  const warnings: Problem[] = [];
  const ready = await collecting(problems, () => preflight(process.cwd(), selection, options));
  const found = ready ? describe(ready) : [];
  if (ready) {
    const { tracker, dir } = ready.project;
    warnings.push(...(ready.plan?.notices ?? []), ...(tracker ? statusDisagreements(tracker, dir) : []));
    const tests = await collecting(problems, () => tryTests(ready, warnings));
    if (tests) found.push(describeTests(tests));
  }

  if (options.json) printJson({ ok: problems.length === 0, found, problems, warnings });
  else {
    const verdict =
      problems.length === 0
        ? 'Ready: storyloop run'
        : `${count(problems.length, 'problem')} to put right before a run.`;
    const lines = [
      ...found.map((line) => `ok    ${line}`),
      ...warnings.map((warning) => `note  ${formatProblem(warning)}`),
      ...problems.map((problem) => `FAIL  ${formatProblem(problem)}`),
    ];
    print(plain([...lines.map((line) => line.replaceAll('\n  Fix:', '\n      Fix:')), '', verdict].join('\n')));
  }
  return problems.length === 0 ? 0 : 2;
}

function describe({ project, plan, agents, runPlan }: Ready): string[] {
  const { tracker, loop } = project;
  const stories = count(plan?.stories.filter(isRunnable).length ?? 0, 'story', 'stories');
  return [
    ...(tracker ? [`Board: ${tracker.layout.board}, with ${stories} to run`] : []),
    `Loop: ${loop.name}`,
    `Agents: ${agents.join(', ') || 'none needed'}`,
    `git and tmux work, and commits go to ${runPlan.settings.branch ?? 'no branch, as HEAD is detached'}`,
  ];
}

async function tryTests(ready: Ready, warnings: Problem[]): Promise<string[] | undefined> {
  await lockRepository(ready.repo);
  checkNoneInFlight(ready.leftovers);
  const { workspace, tests } = await prepareRun(ready, {
    errand: 'doctor',
    interrupt: onInterrupt(),
    tell: (warning) => warnings.push(warning),
  });
  rmSync(workspace.run.dir, { recursive: true });
  return tests;
}
