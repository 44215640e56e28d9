import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { findInstall, VERSION_4_FOLDER } from '../bmad/install.ts';
import { readInput } from '../limits.ts';
import { unlessDamaged } from '../problem.ts';
import { isFolder } from '../system/read-file.ts';

/** BMAD 4 has a task and an agent where later versions have workflows. */
const VERSION_4_FILES = { create_story: 'tasks/create-next-story.md', dev_story: 'agents/dev.md' };
const VERSION_4_PLACES = [VERSION_4_FOLDER, '.claude/commands/BMad'];

/**
 * BMAD's workflows where it was installed for another editor, or where only its own folder is committed. Any agent can
 * read them. BMAD's own copy comes first: an editor's mostly points to it, and is often ignored by git.
 */
export function findSkillsElsewhere(projectDir: string, namesOf: Record<string, string[]>): Record<string, string> {
  const install = findInstall(projectDir);
  const own = install ? filesIn(projectDir, [install], '**/{SKILL.md,workflow.md,workflow.yaml}') : [];
  const editors = readdirSync(projectDir).filter((name) => /^\.(?!git$)/.test(name) && name !== install);
  const pattern = '{skills,commands,command,workflows,prompts,rules}/**/*.{md,mdc}';
  const files = [...own, ...filesIn(projectDir, editors, pattern).filter((path) => /bmad|gds-/i.test(path))];
  const skills = { ...version4Skills(projectDir) };
  for (const [skill, names] of Object.entries(namesOf)) {
    const named = names.flatMap((name) => files.filter((path) => workflowName(path) === name));
    const path = named.find((each) => own.includes(each) || leadsSomewhere(projectDir, each));
    if (path) skills[skill] = path;
  }
  const [engine] = install ? filesIn(projectDir, [install], '{core/tasks,tasks}/workflow.xml') : [];
  return engine ? { ...skills, workflow_engine: engine } : skills;
}

/** The files in these folders that match, with those of the `bmm` module first. */
function filesIn(projectDir: string, folders: string[], pattern: string): string[] {
  const paths = folders
    .filter((folder) => isFolder(projectDir, folder))
    .flatMap((folder) =>
      globSync(pattern, { cwd: join(projectDir, folder), deep: 6 }).map((path) => `${folder}/${path}`),
    )
    .sort();
  return [...paths.filter((path) => path.includes('bmm')), ...paths.filter((path) => !path.includes('bmm'))];
}

/** `dev-story`, for `bmad-bmm-dev-story.md` as for `dev-story/workflow.yaml`. */
function workflowName(path: string): string {
  const stem = path.replace(/\/(SKILL\.md|workflow\.(md|yaml))$|(\.prompt)?\.mdc?$/, '').replace(/.*\//, '');
  return stem.replace(/^((bmad|bmm|gds|bmgd|workflows?)[-_])+/, '');
}

/** An editor's file is no use without the workflow that it points to. */
function leadsSomewhere(projectDir: string, path: string): boolean {
  const text = unlessDamaged(() => readInput(join(projectDir, path), 'step file'));
  if (text === undefined) return false;
  const target = /(?<![\w.])[_.]?bmad\/(?:[\w-]+\/){1,6}(?:workflow|instructions|SKILL)\.\w+/.exec(text)?.[0];
  return target === undefined || existsSync(join(projectDir, target));
}

function version4Skills(projectDir: string): Record<string, string> {
  const found = Object.entries(VERSION_4_FILES).flatMap(([skill, file]) => {
    const path = VERSION_4_PLACES.map((place) => `${place}/${file}`).find((each) => existsSync(join(projectDir, each)));
    return path ? [[skill, path]] : [];
  });
  return Object.fromEntries(found);
}
