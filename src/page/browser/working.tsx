import type { VNode } from 'preact';
import { agentName } from '../../core/routes.ts';
import { formatDuration } from '../../text/duration.ts';
import { shortName } from '../../views/format.ts';
import type { Snapshot } from '../model.ts';
import { Mark } from './parts.tsx';
import { linkTo } from './selection.ts';
import { builtOnText } from './words.ts';

/** A line for each running attempt. These come and go, so they sit below what a person is likely to click. */
export function Working({ snapshot: { tasks, attempts } }: { snapshot: Snapshot }): VNode {
  return (
    <>
      {attempts
        .filter(({ outcome, lane }) => outcome === 'running' && lane !== 'script')
        .map((attempt) => {
          const task = tasks.find(({ key }) => key === attempt.task);
          return (
            <a key={attempt.id} class="working" href={linkTo(attempt.task, attempt.id)}>
              <Mark tone="running" />
              <span class="name">
                <span class="id">{task && shortName(task)}</span> {task?.title}
              </span>
              <span class="step">
                {[attempt.step, attempt.agent && agentName(attempt.agent), task && builtOnText(task, tasks)]
                  .filter(Boolean)
                  .join(' · ')}
              </span>
              <span class="activity">{task?.activity}</span>
              <span class="quiet">{formatDuration(attempt.ms)}</span>
            </a>
          );
        })}
    </>
  );
}
