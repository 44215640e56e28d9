import type { VNode } from 'preact';
import { memo } from 'preact/compat';
import type { Json } from '../../core/terms.ts';
import { formatDuration } from '../../text/duration.ts';
import { capital, shortName } from '../../views/format.ts';
import type { LogLine, Snapshot } from '../model.ts';
import { Card, useFirst } from './parts.tsx';
import { linkTo } from './selection.ts';
import { resultText, useTail } from './text.tsx';

const MOST_NOTES = 8;
const MOST_LOG_LINES = 1000;

/** What passed and should still be known, and what the run has noticed. */
export function Notes({ snapshot: { run, tasks } }: { snapshot: Snapshot }): VNode | null {
  const remarks = tasks.flatMap((task) =>
    task.remarks.map(({ kind, text }) => (
      <li key={task.key + kind + text}>
        <a href={linkTo(task.key)}>
          <span class="id">{shortName(task)}</span> {capital(kind)}
        </a>
        <span>{text}</span>
      </li>
    )),
  );
  const notices = run.notices.map(({ text, fix }, index) => (
    <li key={index}>
      <span class="quiet">Notice</span>
      <span>
        {text} {fix && <code>{fix}</code>}
      </span>
    </li>
  ));
  const [shown, more] = useFirst([...remarks, ...notices], MOST_NOTES);
  if (shown.length === 0) return null;
  return (
    <Card title="Worth knowing">
      <ul class="notes">{shown}</ul>
      {more}
    </Card>
  );
}

/** A script's phases and log lines. */
export const Log = memo(({ log }: { log: LogLine[] }): VNode | null => {
  const tail = useTail<HTMLOListElement>(true);
  if (log.length === 0) return null;
  const first = Math.max(0, log.length - MOST_LOG_LINES);
  return (
    <Card title="Log" aside={first > 0 && <span class="legend">the last {MOST_LOG_LINES} lines</span>}>
      <ol class="log" {...tail.box}>
        {log.slice(first).map(({ at, text, phase }, index) => (
          <li key={first + index} class="log-line">
            <span class="quiet">{formatDuration(at)}</span>
            {phase ? <strong>{text}</strong> : <span>{text}</span>}
          </li>
        ))}
      </ol>
    </Card>
  );
});

/** What a script returned. */
export function Result({ value }: { value: Json }): VNode {
  return (
    <Card title="Result">
      <pre class="result">{resultText(value)}</pre>
    </Card>
  );
}
