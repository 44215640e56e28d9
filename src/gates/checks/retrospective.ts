import { resolve } from 'node:path';
import * as z from 'zod';
import { readRetrospective } from '../../bmad/retrospective-record.ts';
import type { Remark } from '../../core/terms.ts';
import { readInput } from '../../limits.ts';
import { splitFrontMatter } from '../../text/front-matter.ts';
import { clip } from '../../text/plain.ts';
import type { Check, StepContext } from '../check.ts';
import { fail, PASS } from '../evidence.ts';
import { type Stamps, stampFiles, writtenSince } from '../stamps.ts';
import { trackerOf } from '../story.ts';

export const retrospective: Check<null> = {
  args: z.null(),
  isRetrospective: true,
  scopes: ['epic'],

  note(_, context, { earlier }) {
    const found = find(context);
    return earlier ?? stampFiles(context.dir, found ? [found] : []);
  },

  judge(_, context, noted) {
    const epic = epicOf(context);
    const path = find(context);
    if (!path) {
      const wanted = `${trackerOf(context).layout.storiesDir}/epic-${epic}-retro-<date>.md`;
      return fail(`The retrospective of epic ${epic} has no document.`, `Write ${wanted}.`);
    }
    if (writtenSince((noted ?? {}) as Stamps, stampFiles(context.dir, [path])).length === 0) {
      return fail(`${path} is from before this step.`, 'Write the retrospective of the epic as it is now.');
    }
    const text = readInput(resolve(context.dir, path), 'story file');
    if (isSkeleton(text)) {
      return fail(`${path} is only a skeleton.`, 'Under its headings, write what the stories and commits show.');
    }
    const { rejected, actionItems } = readRetrospective(text);
    if (!rejected) return PASS;
    const remarks: Remark[] = [
      { kind: 'verdict', text: `The retrospective rejected epic ${epic}: see ${path}.` },
      ...actionItems.map((item): Remark => ({ kind: 'action item', text: clip(context.mask(item), 500) })),
    ];
    return { ok: true, remarks };
  },
};

function epicOf(context: StepContext): string {
  return context.render('{{ epic.id }}');
}

function find(context: StepContext): string | undefined {
  return trackerOf(context).retrospectiveFile(context.dir, epicOf(context));
}

/** Whether there is nothing but front matter, headings, comments and placeholders. */
function isSkeleton(text: string): boolean {
  const body = (splitFrontMatter(text)?.body ?? text).replace(/<!--[\s\S]*?(?:-->|$)/g, '');
  return body.split('\n').every((line) => {
    const filled = line.replace(/<[^<>]*>|\{[^{}]*\}|\[[^[\]]*\]|\b(?:TBD|TODO|pending)\b/gi, '');
    return line.startsWith('#') || !/\p{L}/u.test(filled);
  });
}
