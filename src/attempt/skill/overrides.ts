import { existsSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type Layer, personalLayer } from '../../bmad/customization.ts';
import { readInput } from '../../limits.ts';
import type { Loop, Step } from '../../loop/loop.ts';
import { referencesIn } from '../../loop/references.ts';
import { lstatIfPresent, readIfPresent } from '../../system/read-file.ts';
import { writeWhole } from '../../system/write-file.ts';
import type { Worktree } from '../../worktree/worktree.ts';

// BMAD reads a skill's personal overrides from one file. While an agent follows the skill, storyloop replaces that file
// in the worktree with one that includes the user's settings. The original is put back afterwards, so none of this is
// committed.

const MARK = '# Written by storyloop for one attempt.\n';

/** `skill` is the path of the skill's own file, from the project's folder. */
export function overrideSkill(worktree: Worktree, skill: string, settings: Parameters<typeof personalLayer>[1]): void {
  restoreSkill(worktree, skill);
  const { projectDir, dir } = worktree;
  const bmad = ['_bmad/custom', '_bmad'].map((folder) => join(projectDir, folder)).find(existsSync);
  // If the folder is a link out of the worktree, writing there would change the user's own file, for every story.
  if (!bmad || !realpathSync(bmad).startsWith(`${realpathSync(dir)}/`)) return;
  const layer = (file: string): Layer => ({
    file,
    text: existsSync(join(projectDir, file)) ? readInput(join(projectDir, file), 'config') : undefined,
  });
  const text = personalLayer(
    {
      defaults: layer(join(dirname(skill), 'customize.toml')),
      team: layer(overridesOf(skill, 'toml')),
      personal: layer(overridesOf(skill, 'user.toml')),
    },
    settings,
  );
  if (text === undefined) return;
  const file = join(projectDir, overridesOf(skill, 'user.toml'));
  if (lstatIfPresent(file)) renameSync(file, asideIn(worktree));
  writeWhole(file, MARK + text);
}

export function restoreSkill(worktree: Worktree, skill: string): void {
  const file = join(worktree.projectDir, overridesOf(skill, 'user.toml'));
  if (readIfPresent(file)?.toString().startsWith(MARK)) rmSync(file);
  if (lstatIfPresent(asideIn(worktree)) && existsSync(dirname(file))) renameSync(asideIn(worktree), file);
}

function overridesOf(skill: string, extension: string): string {
  return `_bmad/custom/${basename(dirname(skill))}.${extension}`;
}

function asideIn({ metaDir }: Worktree): string {
  return join(metaDir, 'skill-overrides.toml');
}

/** The file of `bmad-build-auto`, if the step's prompt has its agent follow that skill. */
export function buildSkillOf({ skills }: Loop, { body }: Step): string | undefined {
  return referencesIn(body).some(({ path }) => path.join('.') === 'skills.build_auto') ? skills.build_auto : undefined;
}
