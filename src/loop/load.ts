import { basename } from 'node:path';
import { type Problem, UserError } from '../problem.ts';
import { trackerKind } from '../tracker/registry.ts';
import { ancestorsOf } from './ancestors.ts';
import { checkStep } from './check-step.ts';
import { loadFrame, readTriage } from './engine-steps.ts';
import type { StepSet } from './folders.ts';
import {
  builtInLayers,
  type Folder,
  findLoopFolder,
  listSteps,
  PROJECT_STEPS,
  setLayers,
  userFolder,
} from './folders.ts';
import { linkSteps, type Report } from './graph.ts';
import { withLandings } from './landings.ts';
import type { Loop, Step } from './loop.ts';
import { BUILT_IN_LOOPS, chooseLoop, findSkills } from './skills.ts';
import { type Draft, readStepFile } from './step-file.ts';

const MOST_STEPS = 200;
const OUR_REPAIRS = ['fix', 'resolve'];

/** The project's loop, checked whole. Bad input throws one UserError with every problem. */
export function loadLoop(projectDir: string, options: { loop?: string; tracker?: string; mend?: boolean } = {}): Loop {
  const skills = findSkills(projectDir);
  const chosen = options.loop ?? chooseLoop(projectDir, skills, options.tracker);
  const overrides = userFolder(projectDir, PROJECT_STEPS);
  const own = BUILT_IN_LOOPS.includes(chosen) ? undefined : findLoopFolder(projectDir, chosen);
  const name = own ? basename(own.path) : chosen;

  const problems: Problem[] = [];
  const layers = own ? [own] : [...builtInLayers(chosen, [trackerKind(options.tracker)], skills), overrides];
  const sources = listSteps(layers, problems);
  checkCount(sources.length, own ?? overrides, problems);
  const all = sources.map((source) => readStepFile(source, problems));
  // Once the user's version of a step no longer names our repair of it, that is not a step of the loop.
  const isUnusedRepair = ({ step }: Draft, at: number): boolean =>
    sources[at]?.builtIn === true &&
    OUR_REPAIRS.includes(step.id) &&
    !all.some((other) => other.step.repair === step.id);
  const drafts = all.filter((draft, at) => !isUnusedRepair(draft, at));
  const steps = assemble(drafts, name, skills, problems);
  const hasStories = steps.some(({ scope }) => scope === 'story');
  const triage = hasStories ? readTriage(own ? [own, overrides] : [overrides], steps, problems) : undefined;
  if (options.mend)
    steps.unshift(
      ...readStepSet(projectDir, 'mend', { steps, skills }, problems).map((step) => ({ ...step, mends: true })),
    );
  if (problems.length > 0) throw new UserError(problems);
  return { name, steps, ...(triage && { triage }), frame: loadFrame(), skills };
}

/** The steps that take a story back. Their templates may also name `change`. */
export function loadUndoLoop(projectDir: string): Loop {
  const problems: Problem[] = [];
  const skills = findSkills(projectDir);
  const drafts = readSetFiles(projectDir, 'undo', problems);
  const steps = assemble(drafts, 'undo', skills, problems, ['change']);
  for (const { file } of steps.filter(({ scope }) => scope !== 'run'))
    problems.push({ file, message: 'A step of undo belongs to no story or epic.', fix: 'Give it "scope: run".' });
  if (problems.length > 0) throw new UserError(problems);
  return { name: 'undo', steps, frame: loadFrame(), skills };
}

function checkCount(count: number, { label: file }: Folder, problems: Problem[]): void {
  if (count === 0 && problems.length === 0) {
    throw new UserError({ file, message: 'The folder holds no step files.', fix: 'Add one, named like 10-plan.md.' });
  }
  if (count > MOST_STEPS) {
    throw new UserError({
      file,
      message: `The loop has ${count} steps, past the step limit of ${MOST_STEPS}.`,
      fix: 'Split it, or fan out with a workflow script.',
    });
  }
}

function assemble(
  drafts: Draft[],
  name: string,
  skills: Record<string, string>,
  problems: Problem[],
  given: string[] = [],
): Step[] {
  const report: Report = (step, field, problem) => {
    problems.push({ ...problem, file: step.file, line: drafts.find((draft) => draft.step === step)?.lineOf(field) });
  };
  linkSteps(drafts, report);
  // A file that could not be read may be the landing, a scope or the result that others rely on.
  const sound = !drafts.some(({ damaged }) => damaged);
  const written = drafts.map(({ step }) => step);
  const steps = withLandings(written, name, sound ? report : () => {});
  for (const draft of drafts) {
    const { step } = draft;
    const repaired = steps.find(({ repair }) => repair === step.id);
    const ancestors = ancestorsOf(repaired ?? step, steps);
    const extra = drafts.some((other) => other.damaged && ancestors.includes(other.step)) ? ['steps'] : [];
    extra.push(...given, ...(step.kind === 'land' ? ['summary'] : []));
    problems.push(...checkStep(draft, { scope: step.scope, ancestors, extra }, skills));
  }
  return steps;
}

/** The loop with the steps that repair CI, act on comments and merge, as the project has them now. */
export function withPullSteps(projectDir: string, loop: Loop): Loop {
  const problems: Problem[] = [];
  const pullSteps = readStepSet(projectDir, 'pr', loop, problems);
  if (problems.length > 0) throw new UserError(problems);
  return { ...loop, pullSteps };
}

function readStepSet(
  projectDir: string,
  set: StepSet,
  loop: Pick<Loop, 'steps' | 'skills'>,
  problems: Problem[],
): Step[] {
  const drafts = readSetFiles(projectDir, set, problems);
  const steps = assemble(drafts, set, loop.skills, problems);
  for (const { file } of steps.filter(({ scope }) => scope !== 'run'))
    problems.push({ file, message: `A step of --${set} belongs to no story or epic.`, fix: 'Give it "scope: run".' });
  for (const { id, file } of loop.steps.filter((other) => steps.some((step) => step.id === other.id)))
    problems.push({
      file,
      message: `With --${set}, the id "${id}" belongs to one of its steps.`,
      fix: 'Rename the file.',
    });
  return steps;
}

function readSetFiles(projectDir: string, set: StepSet | 'undo', problems: Problem[]): Draft[] {
  return listSteps(setLayers(projectDir, set), problems).map((source) => readStepFile(source, problems));
}
