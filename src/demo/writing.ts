import { cpSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type DemoStory, edit, say, scriptPath, setStoryStatus } from './script.ts';

export async function create(story: DemoStory): Promise<void> {
  cpSync(scriptPath(story.key, 'story.md'), story.storyFile);
  await say(`Wrote ${basename(story.storyFile)}, with its criteria and tasks.`);
  await setStoryStatus(story, 'ready-for-dev');
}

export function develop(story: DemoStory): Promise<void> {
  const notes = readFileSync(scriptPath(story.key, 'notes.md'), 'utf8');
  edit(story.storyFile, (text) => (text.includes(notes) ? text : `${text}\n${notes}`));
  return submit(story, 'dev');
}

export function fix(story: DemoStory): Promise<void> {
  return submit(story, 'fix');
}

async function submit(story: DemoStory, step: 'dev' | 'fix'): Promise<void> {
  const prepared = scriptPath(story.key, step);
  if (!statSync(prepared, { throwIfNoEntry: false })) return say(`No ${step} is prepared for ${story.key}.`);
  for (const file of readdirSync(prepared, { recursive: true, encoding: 'utf8' })) {
    if (!statSync(join(prepared, file)).isFile()) continue;
    cpSync(join(prepared, file), file);
    await say(`Wrote ${file}.`);
  }
  edit(story.storyFile, (text) => text.replaceAll('- [ ]', '- [x]'));
  await setStoryStatus(story, 'review');
}
