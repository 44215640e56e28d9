import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { formatDuration } from '../../text/duration.ts';
import { joined } from '../../text/lists.ts';
import { formatTotalCost, shortName } from '../../views/format.ts';
import type { PageAttempt, PageTask, Snapshot } from '../model.ts';
import { Attempt } from './attempt.tsx';
import { boxOf } from './drafts.ts';
import { Said } from './gestures.tsx';
import { Need, Reason } from './need.tsx';
import { Badge, Mark } from './parts.tsx';
import { Report } from './report.tsx';
import { clearSelection, linkTo } from './selection.ts';
import { TaskControls } from './task-controls.tsx';
import { builtOnText, mainSteps, needStanding, OUTCOME_TONES, standing, toneOf } from './words.ts';

interface PanelProps {
  snapshot: Snapshot;
  task: PageTask;
  attemptId?: number;
}

/** One task: its report, or one of its attempts. What it shows changes only when the reader chooses. */
export function Panel({ snapshot, task, attemptId }: PanelProps): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const isPressedOutside = useRef(false);
  useLayoutEffect(() => {
    dialog.current?.showModal();
  }, []);
  const close = (): void => dialog.current?.close();
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: this is a click on the backdrop, and Escape does the same
    <dialog
      ref={dialog}
      class="panel"
      aria-label={task.title}
      onClose={clearSelection}
      // A selection of text that ends outside is a click there too, as is the second half of the double click that opened it.
      onPointerDown={(event) => {
        isPressedOutside.current = event.target === dialog.current;
      }}
      onClick={(event) => event.target === dialog.current && isPressedOutside.current && event.detail < 2 && close()}
    >
      <div>
        <header>
          <h2 tabIndex={-1}>
            {task.number && <span class="id">{task.number}</span>} {task.title}
          </h2>
          <button type="button" class="icon" aria-label="Close" onClick={close} autofocus>
            <svg viewBox="0 0 16 16" aria-hidden="true">
              <path d="M3.5 3.5l9 9M12.5 3.5l-9 9" />
            </svg>
          </button>
        </header>
        <Facts task={task} tasks={snapshot.tasks} />
        <Steer key={`steer ${task.key}`} snapshot={snapshot} task={task} />
        <Work key={task.key} snapshot={snapshot} task={task} attemptId={attemptId} />
      </div>
      <Said />
    </dialog>
  );
}

function Facts({ task, tasks }: { task: PageTask; tasks: PageTask[] }): VNode {
  const { usage, commit } = task;
  const needs = tasks.filter(({ key }) => task.needs.includes(key));
  return (
    <p class="facts">
      <Badge tone={toneOf(task)}>{standing(task)}</Badge>
      {joined(
        ' · ',
        usage.ms > 0 && formatDuration(usage.ms),
        formatTotalCost(usage),
        commit && `commit ${commit.slice(0, 7)}`,
      )}
      {needs.length > 0 && <span>needs</span>}
      {needs.map((need) => (
        <a key={need.key} href={linkTo(need.key)} title={`${need.title}: ${standing(need)}`}>
          <Mark tone={toneOf(need)} /> {shortName(need)}
        </a>
      ))}
      {task.builtOn.length > 0 && <span>{builtOnText(task, tasks)}</span>}
    </p>
  );
}

function Steer({ snapshot, task }: PanelProps): VNode {
  const needs = snapshot.run.needs.filter(({ key }) => key === task.key);
  return (
    <>
      {needs.map((need) => (
        <div key={boxOf(need)} class="need">
          {needs.length > 1 && <h3>{needStanding(need)}</h3>}
          <Need snapshot={snapshot} need={need} />
        </div>
      ))}
      {needs.length === 0 && task.reason && <Reason text={task.reason} />}
      {needs.length === 0 && <TaskControls run={snapshot.run} task={task.key} steering={task.steering} />}
      {task.oldWork && <p class="quiet">It was started over. {task.oldWork}</p>}
    </>
  );
}

function Work({ snapshot, task, attemptId }: PanelProps): VNode {
  const attempts = snapshot.attempts.filter((attempt) => attempt.task === task.key);
  // A call has no report, and opens on the attempt that was its latest at that moment.
  const opened = useRef<PageAttempt>(undefined);
  const hasReport = task.kind !== 'call';
  opened.current ??= hasReport ? undefined : attempts.at(-1);
  const chosen = attempts.find(({ id }) => id === (attemptId ?? opened.current?.id));
  const ahead = mainSteps(task).filter(
    ({ id, status }) => task.state !== 'done' && status === 'pending' && !attempts.some(({ step }) => step === id),
  );
  const version = `${task.state} ${task.commit} ${task.oldWork} ${attempts.filter(({ outcome }) => outcome !== 'running').length}`;
  return (
    <>
      <nav class="chips" aria-label="Attempts">
        {hasReport && (
          <a href={linkTo(task.key)} aria-current={!chosen}>
            Report
          </a>
        )}
        {attempts.map(({ id, step, number, outcome }) => (
          <a key={id} href={linkTo(task.key, id)} aria-current={id === chosen?.id} title={outcome}>
            <Mark tone={OUTCOME_TONES[outcome]} />
            {number > 1 ? `${step} ${number}` : step}
          </a>
        ))}
        {ahead.map(({ id }) => (
          <span key={id}>
            <Mark tone="waiting" />
            {id}
          </span>
        ))}
      </nav>
      {chosen && <Attempt key={chosen.id} attempt={chosen} />}
      {!chosen &&
        (hasReport ? <Report task={task} version={version} /> : <p class="empty">No attempt has been made.</p>)}
    </>
  );
}
