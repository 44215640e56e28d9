import { join, resolve } from 'node:path';
import { readDefinition } from '../journal/definition.ts';
import type { RunPaths } from '../journal/paths.ts';
import type { Loop } from '../loop/loop.ts';
import { isBuiltIn } from '../loop/loop.ts';
import type { Problem } from '../problem.ts';
import { readIfPresent } from '../system/read-file.ts';
import { sameBytes } from '../system/write-file.ts';
import { sha256 } from '../text/hash.ts';
import { someOf } from '../text/lists.ts';
import { shellWord } from '../text/plain.ts';
import { keptInput } from '../worktree/inputs.ts';
import type { RunFlags } from './preflight.ts';
/** The hash of each step file of the user's, by its path from the project's folder. */
export function hashStepFiles(projectDir: string, { steps }: Loop): Record<string, string> {
  // A script is read again on each resume.
  if (steps.some(({ kind }) => kind === 'script')) return {};
  const files = steps.filter((step) => !isBuiltIn(step)).map(({ file }) => file);
  return Object.fromEntries(files.map((file) => [file, hashOf(projectDir, file)]));
}

/** Says that the run goes on with the step files and inputs that it began with, if the user has changed any since. */
export function noteDrift(run: RunPaths): Problem | undefined {
  const { stepFiles, inputs, command, workflow } = readDefinition(run);
  const { projectDir } = run;
  const changed = [
    ...Object.keys(stepFiles).filter((file) => stepFiles[file] !== hashOf(projectDir, file)),
    ...Object.keys(inputs.files).filter(
      (path) => !sameBytes(readIfPresent(join(projectDir, path)), readIfPresent(keptInput(run, path))),
    ),
  ];
  if (changed.length === 0) return undefined;
  return {
    message: `${someOf(changed, 4)} ${changed.length > 1 ? 'have' : 'has'} changed since this run began, and the run keeps the old version.`,
    fix: workflow
      ? 'To use the new one, run the script again.'
      : `To use the new one, start a new run, which repeats only the steps that have changed and those after them: ${command}`,
  };
}

function hashOf(projectDir: string, file: string): string {
  return sha256(readIfPresent(resolve(projectDir, file)) ?? '');
}

/** The command that starts the same work again. */
export function runCommandLine(selection: string[], flags: RunFlags): string {
  const given = {
    loop: flags.loop,
    skip: flags.skip,
    with: flags.with,
    input: flags.input,
    agent: flags.agent,
    note: flags.note,
    branch: flags.branch,
    base: flags.base,
    budget: flags.budget,
    jobs: flags.jobs,
  };
  const turnedOff = (['infer', 'ahead', 'pr'] as const)
    .filter((name) => flags[name] === false)
    .map((name) => `--no-${name}`);
  const words = Object.entries(given).flatMap(([name, values = []]) =>
    [values].flat().flatMap((value) => [`--${name}`, value]),
  );
  words.push(...(['mend', 'redo', 'pr'] as const).filter((name) => flags[name]).map((name) => `--${name}`));
  return ['storyloop', 'run', ...selection, ...words, ...turnedOff].map(shellWord).join(' ');
}
