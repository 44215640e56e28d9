import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { unknownSteps } from '../config/names.ts';
import { UserError } from '../problem.ts';
import { didYouMean } from '../text/suggest.ts';
import { TRACKERS } from '../tracker/registry.ts';
import type { Folder } from './folders.ts';
import {
  builtInFolder,
  builtInLayers,
  LONE_STEPS,
  listSteps,
  PROJECT_STEPS,
  STEP_SETS,
  setLayers,
  sourceIn,
  userFolder,
} from './folders.ts';
import { BUILT_IN_LOOPS, chooseLoop, findSkills } from './skills.ts';

/** Copies a built-in step into the project for editing. Returns its path from the project's folder. */
export function ejectStep(projectDir: string, name: string, options: { loop?: string; tracker?: string } = {}): string {
  const skills = findSkills(projectDir);
  const loop = options.loop ?? chooseLoop(projectDir, skills, options.tracker);
  if (!BUILT_IN_LOOPS.includes(loop)) {
    throw new UserError({
      message: `"${loop}" is not a built-in loop.${didYouMean(loop, BUILT_IN_LOOPS)}`,
      fix: `Use one of ${BUILT_IN_LOOPS.join(', ')}.`,
    });
  }
  // The sets and undo have folders of their own. Undo's steps have the ids of a story's, so they are named with it.
  const id = name.replace(/^undo\//, '');
  const sets = STEP_SETS.map((set) => setLayers(projectDir, set));
  const hasStep = ([folder]: [Folder, Folder]): boolean => listSteps([folder], []).some((step) => step.id === id);
  const [ours, theirs] = (id === name ? sets.find(hasStep) : setLayers(projectDir, 'undo')) ?? [];
  const layers = ours ? [ours] : builtInLayers(loop, [...TRACKERS.values()], skills);
  const lone = LONE_STEPS.map((name) => sourceIn(builtInFolder('engine'), `${name}.md`, name));
  const sources = [...listSteps(layers, []), ...(ours ? [] : lone)];
  const source = sources.find((step) => step.id === id);
  const ids = sources.map((step) => step.id);
  if (!source) throw new UserError(unknownSteps([id], ids));

  const folder = theirs ?? userFolder(projectDir, PROJECT_STEPS);
  const copy = sourceIn(folder, basename(source.path), id);
  const existing = existsSync(copy.path)
    ? copy
    : listSteps([...layers, folder], []).find((step) => step.id === id && !step.builtIn);
  if (existing) {
    throw new UserError({
      file: existing.label,
      message: `The project already has its own "${id}" step.`,
      fix: 'Edit this file, or delete it to start again from the built-in one.',
    });
  }
  mkdirSync(folder.path, { recursive: true });
  // Written anew rather than copied, as an installed package's files may be read-only.
  writeFileSync(copy.path, readFileSync(source.path), { flag: 'wx' });
  return copy.label;
}
