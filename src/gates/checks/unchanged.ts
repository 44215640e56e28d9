import * as z from 'zod';
import type { Check } from '../check.ts';
import { bullets, fail, firstOf, PASS } from '../evidence.ts';

export const unchanged: Check<null> = {
  args: z.null(),
  vouches: true,
  async judge(_, context) {
    const changes = await context.codeChanges('attempt');
    if (changes.length === 0) return PASS;
    return fail(
      `This step may not change code, but it changed ${firstOf(changes.map(({ path }) => path))}.`,
      bullets(changes.map(({ path, kind }) => `${kind}: ${path}`)),
      'storyloop undoes these changes. Report what should change instead of changing it.',
    );
  },
};
