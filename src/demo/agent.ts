import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { retrospect } from './retrospective.ts';
import { review } from './review.ts';
import { type DemoStory, hasScript, say } from './script.ts';
import { create, develop, fix } from './writing.ts';

const STORY_STEPS = new Map([
  ['create', create],
  ['dev', develop],
  ['review', review],
  ['fix', fix],
]);

// The step and story come from the environment, but whoever writes the prompt must be able to finish.
await text(process.stdin);
await say('This is the scripted demo agent: it replays prepared work, and no model is called.');
await act(process.env.STORYLOOP_STEP ?? '', {
  key: process.env.STORYLOOP_STORY ?? '',
  board: process.env.STORYLOOP_BOARD ?? '',
  storyFile: process.env.STORYLOOP_STORY_FILE ?? '',
});

async function act(step: string, story: DemoStory): Promise<void> {
  if (step === 'retro') return retrospect(story.board, process.env.STORYLOOP_EPIC ?? '');
  const storyStep = STORY_STEPS.get(step);
  if (storyStep && hasScript(story.key)) return storyStep(story);

  const reason = `The demo agent has no script for the step "${step}" of "${story.key}". Name a real agent with --agent.`;
  await say(reason);
  if (process.env.STORYLOOP_TMP) writeFileSync(join(process.env.STORYLOOP_TMP, 'blocked.md'), `${reason}\n`);
}
