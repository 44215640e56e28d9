import { commandLine } from '../../text/fields.ts';
import { clip } from '../../text/plain.ts';
import type { Check } from '../check.ts';
import { fail, PASS } from '../evidence.ts';

export const run: Check<string> = {
  args: commandLine,
  costly: true,
  async judge(command, context) {
    const { ok, output } = await context.shell(command);
    if (ok) return PASS;
    const found = fail(`The command "${clip(command, 200)}" failed.`, output.trim());
    return {
      ...fail(found.evidence, 'Fix the cause, so that it exits with 0.'),
      // A step that has a repair step only judges the work, so its next attempt is not told to fix the cause.
      afterRepair: `${found.evidence}\nThe work has been through a repair since.`,
    };
  },
};
