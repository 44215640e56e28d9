import * as z from 'zod';
import type { Check } from '../check.ts';

export const verify: Check<null> = {
  args: z.null(),
  runsTests: true,
  costly: true,
  judge: (_, context) => context.verify(),
};
