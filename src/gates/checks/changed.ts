import * as z from 'zod';
import type { Check } from '../check.ts';
import { fail, PASS } from '../evidence.ts';

export const changed: Check<null> = {
  args: z.null(),
  needsCode: true,
  async judge(_, context) {
    if ((await context.codeChanges('setup')).length > 0) return PASS;
    return fail(
      "No code was changed: BMAD's artifacts and ignored files do not count.",
      'Do the work. If the code already does all that is asked, say so in $STORYLOOP_TMP/blocked.md and stop.',
    );
  },
};
