import { parseBudgetFlags } from '../config/flags.ts';
import type { Budget } from '../core/terms.ts';
import type { Estimate } from '../estimate/estimate.ts';
import { estimate } from '../estimate/estimate.ts';
import { readHistory } from '../estimate/history.ts';
import { estimateText } from '../estimate/text.ts';
import { inferenceFile } from '../launch/inference.ts';
import { plannedLogins } from '../launch/logins.ts';
import { goesBeyondStories, outlineSteps } from '../launch/outline.ts';
import { checksJson, checksText, plannedCommands } from '../launch/planned-checks.ts';
import { previewText } from '../launch/preview.ts';
import { type LoopFlags, type Project, readProject } from '../launch/project.ts';
import { draftRunPlan, showOptions } from '../launch/run-plan.ts';
import { makePlan } from '../plan/make-plan.ts';
import type { Plan } from '../plan/plan.ts';
import { isRunnable } from '../plan/runnable.ts';
import { planJson } from '../plan/show-json.ts';
import { planMermaid } from '../plan/show-mermaid.ts';
import { shortNames } from '../plan/show-parts.ts';
import { stepsMermaid } from '../plan/show-steps.ts';
import { collecting, type Problem, UserError } from '../problem.ts';
import { joined } from '../text/lists.ts';
import { forPerson, print, printJson } from './output.ts';

export type PlanOptions = LoopFlags & { budget?: string[]; mermaid?: boolean; json?: boolean };

export default async function plan(words: string[], options: PlanOptions): Promise<number> {
  const selection = options.infer && words.length === 0 ? ['all'] : words;
  const agent = options.agent?.filter((flag) => !(options.infer && flag.startsWith('infer=')));
  const { project, problems, notices } = await readForPlan({ ...options, agent, proposeBoard: !options.infer });
  const { dir, tracker, loop } = project;
  const inferred = options.infer ? undefined : inferenceFile(project);
  const make = async (): Promise<Plan | undefined> => tracker && makePlan(dir, tracker, selection, { inferred });
  let made = await collecting(problems, make);
  const commands = await collecting(problems, () => plannedCommands(project));
  const flagged = await collecting(problems, () => parseBudgetFlags(options.budget ?? []));
  if (problems.length === 0) problems.push(...misplacedFlags(loop.name, made, words, options));
  if (problems.length > 0) throw new UserError(problems);

  if (made && options.infer) {
    const code = await (await import('./infer.ts')).infer(project, made, options);
    if (code !== 0) return code;
    made = await make();
  }
  if (made) made.notices.unshift(...(project.proposedBoard?.notices ?? []));
  // With --infer, the flag caps the inference.
  const budget = { ...project.config.budget, ...(!options.infer && flagged) };
  const expected = made && !options.mermaid ? estimateFor(project, made, budget) : undefined;
  if (options.json)
    printJson({ ...asJson(project, made, notices), ...checksJson(commands), estimate: expected ?? null });
  else if (options.mermaid) print(asMermaid(project, made));
  else {
    const preview = proposedBoardText(project) + previewText(project, made);
    const outlook = made?.stories.some(isRunnable) && estimateText(expected, budget, shortNames(made));
    print(forPerson(joined('\n\n', preview, outlook, commands && checksText(commands, project.config))));
  }
  return 0;
}

/** The JSON document needs only the board, so what is wrong with BMAD's skills is a notice there. */
async function readForPlan(
  options: PlanOptions,
): Promise<{ project: Project; problems: Problem[]; notices: Problem[] }> {
  const problems: Problem[] = [];
  const project = await readProject(process.cwd(), options, problems);
  if (problems.length > 0 && options.json && !options.infer && options.loop === undefined) {
    const remaining: Problem[] = [];
    const withoutSkills = await readProject(process.cwd(), { ...options, loop: 'base' }, remaining);
    if (remaining.length === 0) return { project: withoutSkills, problems: [], notices: problems };
  }
  return { project, problems, notices: [] };
}

function misplacedFlags(loop: string, made: Plan | undefined, words: string[], options: PlanOptions): Problem[] {
  const forStories = [...words, ...(options.infer ? ['--infer'] : options.budget ? ['--budget'] : [])].join(' ');
  return !made && forStories
    ? [{ message: `The loop ${loop} has no story steps.`, fix: `Leave out "${forStories}".` }]
    : [];
}

function estimateFor(project: Project, made: Plan, budget: Budget): Estimate | undefined {
  const history = readHistory(project.dir);
  if (history.samples.length === 0) return undefined;
  const runPlan = draftRunPlan(project, made);
  return estimate({ ...runPlan, settings: { ...runPlan.settings, budget } }, history);
}

function proposedBoardText({ proposedBoard }: Project): string {
  if (!proposedBoard) return '';
  const [, entries = ''] = proposedBoard.text.split('\ndevelopment_status:\n');
  return `There is no board yet. From the epics, ${proposedBoard.file} would list:\n\n${entries}\n`;
}

function asJson(project: Project, made: Plan | undefined, notices: Problem[]): object {
  const noted = made && { ...made, notices: [...notices, ...made.notices] };
  return {
    ...(noted ? planJson(noted, showOptions(project)) : { stories: [] }),
    ...(project.proposedBoard && {
      proposedBoard: { file: project.proposedBoard.file, text: project.proposedBoard.text },
    }),
    loop: project.loop.name,
    steps: outlineSteps(project, made),
    logins: plannedLogins(project, made),
  };
}

function asMermaid(project: Project, made: Plan | undefined): string {
  const stories = made ? planMermaid(made) : 'flowchart TD';
  const steps = outlineSteps(project, made);
  if (!goesBeyondStories(project, steps)) return stories;
  return `${stories}\n${stepsMermaid(project.loop.name, steps)}`;
}
