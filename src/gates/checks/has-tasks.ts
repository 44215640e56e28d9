import * as z from 'zod';
import { readTasks } from '../../bmad/story-file.ts';
import type { Check } from '../check.ts';
import { fail, PASS } from '../evidence.ts';
import { readStory } from '../story.ts';

export const hasTasks: Check<null> = {
  args: z.null(),
  scopes: ['story'],
  judge(_, context) {
    const { path, text } = readStory(context);
    if (text === undefined) return fail(`The story file ${path} does not exist.`, 'Write it at exactly that path.');
    if (readTasks(text).length > 0) return PASS;
    return fail(`The story file ${path} has no tasks.`, 'List them under "## Tasks / Subtasks", each as "- [ ] …".');
  },
};
