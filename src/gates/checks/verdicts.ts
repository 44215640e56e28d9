import * as z from 'zod';
import { withoutPassingVerdicts } from '../../bmad/story-edits.ts';
import { readTasks } from '../../bmad/story-file.ts';
import { readStoryRecord } from '../../bmad/story-record.ts';
import { HEADINGS } from '../../bmad/story-sections.ts';

import type { Check } from '../check.ts';
import { bullets, firstOf, PASS } from '../evidence.ts';
import { readStory } from '../story.ts';

const FORM = '"- met: <criterion>: <evidence>" or "- unmet: <criterion>: <what happens instead>"';

const NOT_DEFERRABLE =
  'The last review gave "deferred" though no task is left to a person, and that counts as "unmet".';

/** A reviewer has given verdicts on the acceptance criteria, and has found none unmet. */
export const verdicts: Check<null> = {
  args: z.null(),
  scopes: ['story'],

  // Verdicts that the developer wrote must not pass this review, and nor must those of an earlier review of other code.
  resets(_, context, fresh) {
    const { path: file, text } = readStory(context);
    return fresh && text !== undefined ? { file, rewrite: withoutPassingVerdicts } : undefined;
  },

  judge(_, context) {
    const { path, text = '' } = readStory(context);
    const { verdicts: given, criteria } = readStoryRecord(text);
    const waitsForPerson = readTasks(text).some(({ deferred }) => deferred);
    const unmet = given.filter(({ verdict }) => verdict === 'unmet' || (verdict === 'deferred' && !waitsForPerson));
    if (unmet.length > 0) {
      const lines = unmet.map(({ criterion, evidence }) => [criterion, evidence].filter(Boolean).join(': '));
      const evidence = `A criterion is unmet in ${path}: ${firstOf(lines)}\n${bullets(lines)}`;
      const wasDeferred = unmet.some(({ verdict }) => verdict === 'deferred');
      return { ok: false, evidence, afterRepair: wasDeferred ? NOT_DEFERRABLE : '' };
    }
    if (given.some(({ verdict }) => verdict === 'met')) {
      // One verdict may rightly cover two criteria, as when a matrix repeats one. So a person is told, and no round is spent.
      if (given.length >= criteria.length) return PASS;
      const few = `The review gave fewer verdicts (${given.length}) than the story has criteria (${criteria.length}).`;
      return { ok: true, remarks: [{ kind: 'verdicts missing', text: few }] };
    }
    return {
      ok: false,
      evidence: `The review left no verdicts in ${path}.\nUnder "${HEADINGS.verdicts}", give each acceptance criterion a line: ${FORM}.`,
      forRepair: '',
    };
  },
};
