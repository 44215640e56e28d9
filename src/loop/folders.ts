import { readdirSync } from 'node:fs';
import { isAbsolute, join, relative, resolve } from 'node:path';
import { packagePath } from '../installation.ts';
import { type Problem, UserError } from '../problem.ts';
import { isFolder } from '../system/read-file.ts';
import { didYouMean } from '../text/suggest.ts';
import type { TrackerKind } from '../tracker/tracker.ts';
import { BUILT_IN_LOOPS, makesALoop } from './skills.ts';

export const PROJECT_STEPS = '.storyloop/steps';
export const TRIAGE_FILE = 'triage.md';

/** Steps outside the loop's order that a project may replace, each with a file of that name and no number. */
export const LONE_STEPS = ['triage', 'add', 'sweep', 'tidy'];
export const PROJECT_LOOPS = '.storyloop/loops';

export interface Folder {
  path: string;
  /** How messages name it. */
  label: string;
  builtIn: boolean;
  /** The id of a step of it that is not used, so that the layer below shows through. */
  without?: string;
}

export interface StepSource {
  id: string;
  path: string;
  label: string;
  builtIn: boolean;
}

export function builtInFolder(name: string): Folder {
  return { path: packagePath('steps', name), label: `steps/${name}`, builtIn: true };
}

/** The folders of a built-in loop and what these trackers add to it, the lowest layer first. */
export function builtInLayers(name: string, trackers: TrackerKind[], skills: Record<string, string>): Folder[] {
  const names = [...new Set(['base', name, ...trackers.flatMap(({ steps }) => steps ?? [])])];
  // BMAD 4 has no retrospective, so ours stands in.
  const without = makesALoop(skills) && !skills.retrospective ? 'retro' : undefined;
  return names.map((each) => ({ ...builtInFolder(each), without: each === 'base' ? undefined : without }));
}

export function userFolder(projectDir: string, dir: string): Folder {
  const path = resolve(projectDir, dir);
  const inside = relative(projectDir, path);
  return { path, label: inside.startsWith('..') || isAbsolute(inside) ? path : inside, builtIn: false };
}

/** The steps of `run --mend`, and those of a pull request. Each set is a small loop of its own. */
export const STEP_SETS = ['mend', 'pr'] as const;
export type StepSet = (typeof STEP_SETS)[number];

/** The folders of a set, or of `undo`: the built-in one, and the project's, whose steps replace those in it. */
export function setLayers(projectDir: string, set: StepSet | 'undo'): [Folder, Folder] {
  return [builtInFolder(set), userFolder(projectDir, join(PROJECT_STEPS, set))];
}

/** The folder that `--loop` names: one of the project's loops, or a path from here or from the project's folder. */
export function findLoopFolder(projectDir: string, name: string): Folder {
  const loops = resolve(projectDir, PROJECT_LOOPS);
  const named = /^[^./][^/]*$/.test(name) ? [join(loops, name)] : [];
  const path = [...named, resolve(name), resolve(projectDir, name)].find((each) => isFolder(each));
  if (path && name) return userFolder(projectDir, path);
  const known = [...BUILT_IN_LOOPS, ...(isFolder(loops) ? readdirSync(loops) : [])];
  throw new UserError({
    message: `There is no loop "${name}".${didYouMean(name, known)}`,
    fix: `Give --loop a folder of step files, or one of ${known.join(', ')}.`,
  });
}

/** The step files of these layers in order. A later layer replaces a step with the same id. */
export function listSteps(layers: Folder[], problems: Problem[]): StepSource[] {
  const steps = new Map<string, StepSource & { number: number }>();
  for (const folder of layers) {
    const seen = new Map<string, string>();
    for (const name of stepFileNames(folder.path)) {
      const [, digits, id = ''] = /^(?:(\d+(?:\.\d+)?)[-_. ]+)?(.*)\.md$/is.exec(name) ?? [];
      if (id === folder.without) continue;
      const source = sourceIn(folder, name, id);
      const number = digits === undefined ? steps.get(id)?.number : Number(digits);
      const report = (message: string, fix: string): number => problems.push({ file: source.label, message, fix });
      if (!/^[\p{L}\p{N}][\p{L}\p{N}_-]*$/u.test(id)) {
        report(`"${id}" cannot be a step's id.`, 'Name the file like 20-dev.md, with letters, digits and dashes.');
      } else if (seen.has(id)) {
        report(`The step "${id}" is also in ${seen.get(id)}.`, 'Rename or remove one of the files.');
      } else if (number === undefined) {
        report('Its name has no number, so its place in the loop is unknown.', `Rename it like 35-${name}.`);
      } else steps.set(id, { ...source, number });
      seen.set(id, name);
    }
  }
  return [...steps.values()].sort((a, b) => a.number - b.number || (a.id < b.id ? -1 : 1));
}

export function sourceIn(folder: Folder, name: string, id: string): StepSource {
  return { id, path: join(folder.path, name), label: join(folder.label, name), builtIn: folder.builtIn };
}

function stepFileNames(dir: string): string[] {
  if (!isFolder(dir)) return [];
  return readdirSync(dir)
    .filter((name) => /\.md$/i.test(name) && !/^(\.|_|readme\.)/i.test(name))
    .filter((name) => !LONE_STEPS.some((id) => name === `${id}.md`))
    .sort();
}
