import { wrap } from '../../text/width.ts';
import { formatClock } from '../format.ts';
import { type Narration, narrate } from '../narrate.ts';
import { throttle } from '../throttle.ts';
import type { Source, Watcher } from '../watcher.ts';
import { frame, survey } from './frame.ts';
import { redraw } from './screen.ts';
import { paint, type Span } from './style.ts';

const SOONEST_MS = 80;
const TICK_MS = 1000;
/** A survey is redone after this long even without an event, because waits expire and estimates go out of date. */
const SURVEY_KEEPS_MS = 10_000;
const MARKS: Record<Narration['tone'], Span> = {
  routine: [' '],
  news: ['·', 'cyan'],
  good: ['✓', 'green'],
  trouble: ['!', 'yellow'],
  'needs you': ['!', 'red'],
};

/** Keeps a frame up to date at the foot of the terminal. Drawing is throttled, so events never wait for it. */
export function liveView(stream: NodeJS.WriteStream, { state, moment }: Source): Watcher {
  const colour = !process.env.NO_COLOR;
  const above: string[] = [];
  let surveyed = survey(state, moment());
  let isStale = false;
  let isOver = false;

  function draw(): void {
    if (isOver) return;
    const now = moment();
    if (isStale || now.now - surveyed.at > SURVEY_KEEPS_MS) surveyed = survey(state, now);
    isStale = false;
    const size = { columns: stream.columns || 80, rows: (stream.rows || 24) - 1 };
    const lines = frame(state, surveyed, now, size).map((spans) => paint(spans, size.columns, colour));
    redraw(stream, above.splice(0), lines);
  }
  const drawing = throttle(draw, SOONEST_MS);
  const ticker = setInterval(drawing.request, TICK_MS);

  function close(): void {
    if (!isOver) redraw(stream, above.splice(0), []);
    isOver = true;
    drawing.cancel();
    clearInterval(ticker);
    stream.off('resize', draw);
    process.off('exit', close);
  }

  stream.on('resize', draw);
  process.on('exit', close);
  draw();
  return {
    event(event): void {
      const narration = narrate(event, state);
      if (narration && narration.tone !== 'routine')
        above.push(...newsLines(event.at, narration, stream.columns || 80, colour));
      isStale = true;
      if (event.type === 'controller-ended') close();
      else drawing.request();
    },
    close,
  };
}

/** Wraps the text between words, and indents the further lines past the time and the mark. */
function newsLines(at: number, { tone, text }: Narration, columns: number, colour: boolean): string[] {
  const clock = `${formatClock(at)} `;
  const indent = ' '.repeat(clock.length + 2);
  const room = Math.max(columns - indent.length, 20);
  const [first, ...rest] = wrap(text, room);
  const spans: Span[] = [[clock, 'dim'], MARKS[tone], [` ${first}`]];
  return [paint(spans, Number.POSITIVE_INFINITY, colour), ...rest.map((line) => indent + line)];
}
