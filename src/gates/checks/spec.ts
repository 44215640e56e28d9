import { join, resolve } from 'node:path';
import * as z from 'zod';
import { readFrontMatter } from '../../bmad/story-file.ts';
import { readInput } from '../../limits.ts';
import { clip } from '../../text/plain.ts';
import type { Status } from '../../tracker/tracker.ts';
import type { Check, StepContext, Verdict } from '../check.ts';
import { fail } from '../evidence.ts';
import { matchFiles, type Stamps, stampFiles, writtenSince } from '../stamps.ts';
import { readStory, trackerOf } from '../story.ts';

type Goal = 'ready-for-dev' | 'done';

const GOALS: Record<Goal, { passes: string[]; retryFrom: string; board: Status }> = {
  'ready-for-dev': {
    passes: ['ready-for-dev', 'in-progress', 'in-review', 'done'],
    retryFrom: 'draft',
    board: 'ready-for-dev',
  },
  // The skill approves its own work, so our review is still to come.
  done: { passes: ['done'], retryFrom: 'in-progress', board: 'review' },
};

/** The gate of `bmad-build-auto`, which reports in its spec's front matter and never writes the board. */
export const spec: Check<Goal> = {
  args: z.enum(['ready-for-dev', 'done']),
  scopes: ['story'],
  reaches: (goal) => GOALS[goal].board,

  resets(goal, context, fresh) {
    const { path: file, text = '' } = readStory(context);
    const status = statusIn(text);
    // The skill refuses a blocked spec.
    if (status === 'blocked') return { file, status: GOALS[goal].retryFrom };
    return fresh && goal === 'done' && status === 'done' ? { file, status: 'in-review' } : undefined;
  },

  note: (_, context) => stampResults(context),

  judge(goal, context, noted) {
    const { path, text } = readStory(context);
    const status = statusIn(text ?? '');
    if (GOALS[goal].passes.includes(status))
      return { ok: true, sets: { key: context.story ?? '', status: GOALS[goal].board } };
    if (status === 'blocked') return blocked(path, text ?? '');
    // A session that goes on after an answer still has the result file of its earlier halt, so the spec's status comes first.
    const results = stampResults(context);
    for (const file of writtenSince((noted ?? results) as Stamps, results)) {
      const result = readInput(resolve(context.dir, file), 'story file');
      if (statusIn(result) === 'blocked') return blocked(file, result);
    }
    if (text === undefined)
      return fail(`The story has no spec at ${path}.`, 'Follow the skill until it has written one.');
    return fail(
      `The status in the front matter of ${path} is ${status ? `"${clip(status, 40)}"` : 'missing'}, not "${goal}".`,
      'Go on with the skill from this spec, by its path, until the skill sets that status.',
    );
  },
};

function statusIn(text: string): string {
  return String(readFrontMatter(text).status ?? '')
    .trim()
    .toLowerCase()
    .replace(/[_ ]/g, '-');
}

/** The files in which the skill reports a halt that came before there was a spec. */
function stampResults(context: StepContext): Stamps {
  const { storiesDir } = trackerOf(context).layout;
  const names = matchFiles(resolve(context.dir, storiesDir), 'bmad-{build,dev}-auto-result-*.md');
  return stampFiles(
    context.dir,
    names.map((name) => join(storiesDir, name)),
  );
}

function blocked(path: string, text: string): Verdict {
  // A spec gathers the reports of earlier runs, and the last is this one's.
  const [, ...reports] = text.split(/^#{1,3} Auto Run Result.*$/im);
  const report = reports.at(-1) ?? '';
  const condition = [...(report || text).matchAll(/Blocking condition[*_]{0,2}:[*_ ]*(.+)/gi)].at(-1)?.[1];
  const reason = clip(condition ?? report, 400) || 'it gave no reason';
  // The condition is only a label such as "intent gap". The questions are in the rest of the report.
  const details = condition ? clip(report.replace(/^.*(?:Blocking condition|Status)[*_]{0,2}:.*$/gim, ''), 1500) : '';
  return { ...fail(`The skill stopped as blocked: ${reason}`, details, `Its report is in ${path}.`), blocked: true };
}
