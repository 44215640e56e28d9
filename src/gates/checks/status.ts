import * as z from 'zod';
import { STATUSES, type Status } from '../../tracker/tracker.ts';
import type { Check } from '../check.ts';
import { fail, PASS } from '../evidence.ts';
import { trackerOf } from '../story.ts';

export const status: Check<Status> = {
  args: z.enum(STATUSES),
  scopes: ['story', 'epic'],
  reaches: (wanted) => wanted,

  // A status that an earlier attempt set must not pass this one. A retrospective's line has no status before `done` to go back to.
  resets(wanted, context, fresh) {
    const { dir, story } = context;
    const previous = STATUSES[STATUSES.indexOf(wanted) - 1];
    const isStale = fresh && story && previous && trackerOf(context).statusOf(dir, story) === wanted;
    return isStale ? { key: story, status: previous } : undefined;
  },

  judge(wanted, context) {
    const { dir, boardKey } = context;
    const tracker = trackerOf(context);
    const { board } = tracker.layout;
    if (!boardKey) return fail(`This epic has no retrospective line in ${board}, so it cannot be "${wanted}".`);
    const found = tracker.statusOf(dir, boardKey);
    if (found === wanted) return PASS;
    if (found === undefined) return fail(`${boardKey} is no longer listed in ${board}.`, 'Put its line back.');
    const failure = fail(
      `The status of ${boardKey} is "${found}", not "${wanted}".`,
      `Finish this step's work, and only then set it to "${wanted}".`,
    );
    // That status is not the repair's to set, and the next reviewer must not be urged to approve.
    return { ...failure, forRepair: `The step before this one did not pass ${boardKey}.`, afterRepair: '' };
  },
};
