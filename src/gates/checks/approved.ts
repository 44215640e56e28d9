import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { readInput } from '../../limits.ts';
import type { Check } from '../check.ts';
import { fail, PASS } from '../evidence.ts';

/** The review of work that has no story file. The verdict is a file in the attempt's own folder, so an earlier attempt's cannot pass it. */
export const approved: Check<null> = {
  args: z.null(),
  judge(_, { tmp, mask }) {
    const file = join(tmp, 'review.md');
    const review = existsSync(file) ? mask(readInput(file, 'checked file')).trim() : '';
    if (/^\P{L}*approved[^\p{L}\n]*(?:\n|$)/iu.test(review)) return PASS;
    const findings = /^\P{L}*rejected[^\p{L}\n]*(.*)/isu.exec(review)?.[1]?.trim();
    if (!findings) {
      const failure = fail(
        'The review left neither an approval nor findings.',
        'Write $STORYLOOP_TMP/review.md. Its first line is the one word "approved", or "rejected" with the findings below it.',
      );
      return { ...failure, forRepair: '' };
    }
    return {
      ...fail('The reviewer rejected the work:', findings),
      afterRepair: `The last reviewer found what follows, and the work has been through a repair since. Check each against the code.\n${findings}`,
    };
  },
};
