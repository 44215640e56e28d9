import { basename } from 'node:path';
import type { RunPaths } from '../journal/paths.ts';
import { joined } from '../text/lists.ts';
import { clip, oneLine, plain } from '../text/plain.ts';
import type { News } from './news.ts';

/** What every channel is given: plain text, short enough for the strictest of them. */
export interface Message {
  event: News['event'];
  run: string;
  story: string;
  title: string;
  message: string;
  next: string;
}

const LONGEST_DETAIL = 1000;

/** A backlog becomes one message that lists it, under its latest item. */
export function compose(run: RunPaths, latest: News, earlier: News[] = []): Message {
  const also = earlier.length > 0 && `Also: ${clip(earlier.map(({ headline }) => headline).join('; '), 300)}`;
  const detail = plain(latest.detail);
  const isCut = detail.length > LONGEST_DETAIL && '… Read the rest first: storyloop status';
  const next = clip(latest.next ?? '', 300);
  return {
    event: latest.event,
    run: run.id,
    story: oneLine(latest.story ?? ''),
    title: clip(`storyloop (${basename(run.projectDir)}): ${latest.headline}`, 200),
    message: joined('\n', detail.slice(0, LONGEST_DETAIL), isCut, also, next && `Next: ${next}`),
    next,
  };
}
