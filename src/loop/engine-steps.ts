import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readInput } from '../limits.ts';
import type { Problem } from '../problem.ts';
import { UserError } from '../problem.ts';
import { checkStep } from './check-step.ts';
import type { Folder, StepSource } from './folders.ts';
import { builtInFolder, PROJECT_STEPS, sourceIn, TRIAGE_FILE, userFolder } from './folders.ts';
import type { Step } from './loop.ts';
import { readStepFile } from './step-file.ts';

// The steps in steps/engine, which storyloop runs outside the order of any loop, and the frame around every prompt.

/** A step that storyloop runs by itself, outside any loop. Its templates may also name `input`. */
export function loadEngineStep(name: string): Step {
  const problems: Problem[] = [];
  const step = readLoneStep(sourceIn(builtInFolder('engine'), `${name}.md`, name), problems);
  if (problems.length > 0) throw new UserError(problems);
  return step;
}

/** The project's own version of an engine step if it has one, and otherwise the built-in step. */
export function loadReplaceableStep(projectDir: string, name: string): Step {
  const [ours, folder] = [loadEngineStep(name), userFolder(projectDir, PROJECT_STEPS)];
  const source = sourceIn(folder, `${name}.md`, name);
  if (!existsSync(source.path)) return ours;
  const problems: Problem[] = [];
  const step = readLoneStep(source, problems);
  if (problems.length === 0 && (step.scope !== ours.scope || step.access !== ours.access || step.kind !== ours.kind)) {
    problems.push({
      file: step.file,
      message: `The ${name} step must be a prompt with "scope: ${ours.scope}" and "access: ${ours.access}".`,
      fix: `Keep the front matter that "storyloop eject ${name}" writes, and change the prompt.`,
    });
  }
  if (problems.length > 0) throw new UserError(problems);
  // The form of its result is for storyloop to say, whoever has written the prompt.
  return { ...step, givesText: ours.givesText };
}

/** The template that wraps every prompt. */
export function loadFrame(): string {
  return readInput(join(builtInFolder('engine').path, 'frame.md'), 'step file');
}

export function readTriage(folders: Folder[], steps: Step[], problems: Problem[]): Step {
  const folder = folders.find(({ path }) => existsSync(join(path, TRIAGE_FILE))) ?? builtInFolder('engine');
  const triage = readLoneStep(sourceIn(folder, TRIAGE_FILE, 'triage'), problems);
  if (triage.kind !== 'agent' || triage.access !== 'read' || !triage.output || triage.scope !== 'story') {
    problems.push({
      file: triage.file,
      message: 'Triage must be a prompt in story scope, with "access: read" and an "output".',
      fix: 'Keep the front matter of the built-in triage step, and change only its prompt.',
    });
  }
  for (const { file } of steps.filter(({ id }) => id === triage.id)) {
    problems.push({
      file,
      message: 'In a loop with story steps, the id "triage" belongs to the step that judges a stuck story.',
      fix: `Rename the file. To replace that step, name it ${TRIAGE_FILE}, with no number.`,
    });
  }
  return triage;
}

function readLoneStep(source: StepSource, problems: Problem[]): Step {
  const draft = readStepFile(source, problems);
  const { scope } = draft.step;
  problems.push(...checkStep(draft, { scope, ancestors: [], extra: ['input'] }));
  return { ...draft.step, stage: scope === 'story' ? scope : `${scope}-start` };
}
