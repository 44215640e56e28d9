import { cpSync, readdirSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type Assignment, edit, say, scriptPath, setStoryStatus } from './script.ts';

export async function create(assignment: Assignment): Promise<void> {
  cpSync(scriptPath(assignment.key, 'story.md'), assignment.storyFile);
  await say(`Wrote ${basename(assignment.storyFile)}, with its criteria and tasks.`);
  await setStoryStatus(assignment, 'ready-for-dev');
}

export function develop(assignment: Assignment): Promise<void> {
  return submit(assignment, 'dev');
}

export function fix(assignment: Assignment): Promise<void> {
  return submit(assignment, 'fix');
}

async function submit(assignment: Assignment, step: 'dev' | 'fix'): Promise<void> {
  const prepared = scriptPath(assignment.key, step);
  if (!statSync(prepared, { throwIfNoEntry: false })) return say(`No ${step} is prepared for ${assignment.key}.`);
  for (const file of readdirSync(prepared, { recursive: true, encoding: 'utf8' })) {
    if (!statSync(join(prepared, file)).isFile()) continue;
    cpSync(join(prepared, file), file);
    await say(`Wrote ${file}.`);
  }
  edit(assignment.storyFile, (text) => text.replaceAll('- [ ]', '- [x]'));
  await setStoryStatus(assignment, 'review');
}
