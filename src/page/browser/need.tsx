import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { shortName } from '../../views/format.ts';
import type { PageNeed, PageTask, Snapshot } from '../model.ts';
import { useFirst } from './parts.tsx';
import { canSteer } from './run-controls.tsx';
import { linkTo } from './selection.ts';
import { TaskControls } from './task-controls.tsx';

const FOLDED = { head: 4, tail: 8 };
const MOST_HELD_UP = 8;

/** What is asked comes first, then what led to it, what waits for it, and the controls. */
export function Need({ snapshot: { run, tasks }, need }: { snapshot: Snapshot; need: PageNeed }): VNode {
  const { key, question, reason, asks, cause, next, holdsUp, steering } = need;
  // Where no line stands out as the question, any of them may be it.
  const isWhole = asks && !question;
  return (
    <>
      {question && <p class="question">{question}</p>}
      {reason && (isWhole ? <p class="question">{reason}</p> : <Reason text={reason} />)}
      {holdsUp.length > 0 && <HeldUp tasks={tasks.filter((task) => holdsUp.includes(task.key))} />}
      {canSteer(run) && cause === 'hold' && <code class="command">{next}</code>}
      <TaskControls run={run} task={key} need={need} steering={steering} />
    </>
  );
}

/** Of a long text, its start and its end until the reader asks for all. */
export function Reason({ text }: { text: string }): VNode {
  const [all, setAll] = useState(false);
  const lines = text.split('\n');
  const { head, tail } = FOLDED;
  if (all || lines.length <= head + tail + 2) return <p class="reason">{text}</p>;
  return (
    <p class="reason">
      {`${lines.slice(0, head).join('\n')}\n`}
      <button type="button" class="link" onClick={() => setAll(true)}>
        Show {lines.length - head - tail} more lines
      </button>
      {`\n${lines.slice(-tail).join('\n')}`}
    </p>
  );
}

function HeldUp({ tasks }: { tasks: PageTask[] }): VNode {
  const [shown, more] = useFirst(tasks, MOST_HELD_UP, 'link');
  return (
    <p class="facts held-up">
      Waiting for it:
      {shown.map((task) => (
        <a key={task.key} href={linkTo(task.key)}>
          <span class="id">{shortName(task)}</span> {task.title}
        </a>
      ))}
      {more}
    </p>
  );
}
