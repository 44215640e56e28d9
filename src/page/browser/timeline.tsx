import type { VNode } from 'preact';
import { memo } from 'preact/compat';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { formatDuration } from '../../text/duration.ts';
import { capital, shortName } from '../../views/format.ts';
import type { PageAttempt, Snapshot } from '../model.ts';
import { Card, moveByArrows } from './parts.tsx';
import { linkTo } from './selection.ts';
import { OUTCOME_TONES } from './words.ts';
import { Working } from './working.tsx';

const MOST_BARS = 2000;
const MOST_ZOOM = 256;
const MOST_TICKS = 8;
const TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200, 86_400];
const LEGEND = { done: 'passed', failed: 'failed', parked: 'blocked', waiting: 'cut short', running: 'running' };

export function Timeline({ snapshot }: { snapshot: Snapshot }): VNode | null {
  const { run, tasks } = snapshot;
  const [zoom, setZoom] = useState(1);
  const scroller = useRef<HTMLDivElement>(null);
  const fromEnd = useRef(0);
  const attempts = useMemo(() => snapshot.attempts.slice(-MOST_BARS), [snapshot.attempts]);
  // The right edge of the view stays where it is, which at first is the present.
  useLayoutEffect(() => {
    const element = scroller.current;
    if (element) element.scrollLeft = element.scrollWidth * (1 - fromEnd.current) - element.clientWidth;
  }, [zoom]);
  if (attempts.length === 0) return null;

  const zoomTo = (next: number): void => {
    const element = scroller.current;
    if (element) fromEnd.current = 1 - (element.scrollLeft + element.clientWidth) / element.scrollWidth;
    setZoom(next);
  };
  const cut = attempts.length < snapshot.attempts.length;
  const start = cut ? (attempts[0]?.from ?? 0) : 0;
  const length = Math.max(1000, run.usage.ms - start, ...attempts.map(({ from, ms }) => from + ms - start));
  // While the run goes on, the scale grows in steps, so that the bars are not all moved at each tick of the clock.
  const span = run.controlled ? Math.ceil(length / tickFor(length)) * tickFor(length) : length;
  const tick = tickFor(span / zoom);
  const ticks = Array.from({ length: Math.ceil(span / tick) }, (_, index) => index * tick);
  const names = new Map(tasks.map((task) => [task.key, tasks.length > 1 ? shortName(task) : '']));
  const lanes = [...new Set(attempts.map(({ lane }) => lane))].sort((a, b) =>
    String(a).localeCompare(String(b), 'en', { numeric: true }),
  );
  const tones = new Set<string>(attempts.map(({ outcome }) => OUTCOME_TONES[outcome]));
  const aside = (
    <>
      <span class="legend">
        {cut && <span>the last {MOST_BARS} attempts</span>}
        {Object.entries(LEGEND)
          .filter(([tone]) => tones.has(tone))
          .map(([tone, word]) => (
            <span key={tone}>
              <span class={`swatch ${tone}`} />
              {word}
            </span>
          ))}
      </span>
      <span class="joined">
        <button type="button" aria-label="Zoom out" disabled={zoom === 1} onClick={() => zoomTo(zoom / 2)}>
          −
        </button>
        <button type="button" aria-label="Zoom in" disabled={zoom === MOST_ZOOM} onClick={() => zoomTo(zoom * 2)}>
          +
        </button>
      </span>
    </>
  );
  return (
    <Card title="Timeline" aside={aside}>
      <div class="timeline">
        <div class="lane-names">
          {lanes.map((lane) => (
            <span key={lane}>{typeof lane === 'number' ? `Job ${lane + 1}` : capital(lane)}</span>
          ))}
        </div>
        <div class="scroller" ref={scroller}>
          <div class="lanes" style={{ width: `${zoom * 100}%` }}>
            {ticks.map((at) => (
              <span key={at} class="tick" style={{ left: percent(at, span) }}>
                {at < span - tick / 2 && formatDuration(start + at).replace(/ 00[sm]$/, '')}
              </span>
            ))}
            {lanes.map((lane) => (
              <div key={lane} class="lane">
                {attempts
                  .filter((attempt) => attempt.lane === lane)
                  .map((attempt, index) => (
                    <Bar
                      key={attempt.id}
                      attempt={attempt}
                      name={names.get(attempt.task) ?? ''}
                      start={start}
                      span={span}
                      labelled={(attempt.ms / span) * zoom * innerWidth > (innerWidth < 700 ? 70 : 40)}
                      tabStop={index === 0}
                    />
                  ))}
              </div>
            ))}
          </div>
        </div>
      </div>
      <Working snapshot={snapshot} />
    </Card>
  );
}

interface BarProps {
  attempt: PageAttempt;
  name: string;

  start: number;
  span: number;
  labelled: boolean;
  tabStop: boolean;
}

const Bar = memo(({ attempt, name, start, span, labelled, tabStop }: BarProps): VNode => {
  const label = `${name} ${attempt.step}`.trim();
  const hint = `${label}, attempt ${attempt.number}: ${attempt.outcome}, ${formatDuration(attempt.ms)}`;
  return (
    <a
      class={`span ${OUTCOME_TONES[attempt.outcome]}`}
      href={linkTo(attempt.task, attempt.id)}
      title={hint}
      aria-label={hint}
      tabIndex={tabStop ? 0 : -1}
      onKeyDown={moveByArrows}
      style={{ left: percent(attempt.from - start, span), width: `calc(${percent(attempt.ms, span)} - 1px)` }}
    >
      {labelled && label}
    </a>
  );
});

function tickFor(ms: number): number {
  const least = ms / 1000 / (innerWidth < 700 ? MOST_TICKS / 2 : MOST_TICKS);
  return 1000 * (TICK_SECONDS.find((seconds) => seconds >= least) ?? Math.ceil(least / 86_400) * 86_400);
}

function percent(part: number, whole: number): string {
  return `${(100 * part) / whole}%`;
}
