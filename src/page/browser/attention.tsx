import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { shortName } from '../../views/format.ts';
import type { PageNeed, PageRun, Snapshot } from '../model.ts';
import { boxOf, hasDraft } from './drafts.ts';
import { Need, Reason } from './need.tsx';
import { Mark, useFirst } from './parts.tsx';
import { canSteer, ResumeControls } from './run-controls.tsx';
import { linkTo } from './selection.ts';
import { needStanding } from './words.ts';

const MOST_SHOWN = 4;

export function Attention({ snapshot }: { snapshot: Snapshot }): VNode | null {
  const { run, tasks } = snapshot;
  const needs = useOrderOfArrival(run.needs);
  const lastTypedIn = needs.findLastIndex(({ key }) => hasDraft(run, key));
  const most = useRef(MOST_SHOWN);
  most.current = Math.max(most.current, lastTypedIn + 1);
  const [shown, more] = useFirst(needs, most.current);
  const halted = run.resumable || run.stopping;
  if (needs.length === 0 && !halted && !run.delivery) return null;
  return (
    <section class="attention" aria-label="Needs you">
      <h2 class="banner" tabIndex={-1}>
        {canSteer(run) ? 'Needs you' : 'Left open'}
      </h2>
      {run.delivery && (
        <article>
          <h3>
            <Mark tone="parked" /> Landed work is not on {run.branch ?? 'a branch'}
          </h3>
          <Reason text={run.delivery.reason} />
          <code class="command">{run.delivery.fix}</code>
        </article>
      )}
      {halted && <Halt run={run} />}
      {shown.map((need) => {
        const task = tasks.find(({ key }) => key === need.key);
        return (
          <article key={idOf(need)} aria-label={need.steering.target.step ? need.steering.name : need.key}>
            <h3>
              <Mark tone="parked" />
              <a href={linkTo(need.key)}>
                <span class="id">{task && shortName(task)}</span> {task?.title}
              </a>
              <span class="quiet">{needStanding(need)}</span>
              {need.cause === 'approval' && (
                <a class="link" href={linkTo(need.key)}>
                  Read its report and its change
                </a>
              )}
            </h3>
            <Need snapshot={snapshot} need={need} />
          </article>
        );
      })}
      {more}
    </section>
  );
}

function idOf(need: PageNeed): string {
  return `${need.key} ${boxOf(need)}`;
}

/** A new need goes last, so that it pushes aside nothing that someone is reading or typing in. */
function useOrderOfArrival(needs: PageNeed[]): PageNeed[] {
  const order = useRef<string[]>([]);
  const byId = new Map(needs.map((need) => [idOf(need), need]));
  order.current = [...new Set([...order.current.filter((id) => byId.has(id)), ...byId.keys()])];
  return order.current.flatMap((id) => byId.get(id) ?? []);
}

function Halt({ run }: { run: PageRun }): VNode {
  const hasRemedy = run.next?.includes('\n');
  const state = run.stopping ? 'stopping' : run.state === 'unfinished' ? 'not going' : run.state;
  return (
    <article class="halt">
      <div>
        <h3>
          <Mark tone="parked" /> The run is {state}
        </h3>
        <Reason text={run.stopping ? 'Its attempts are being ended, and their work kept.' : run.reason} />
        {hasRemedy && <code class="command">{run.next}</code>}
      </div>
      {canSteer(run) && !run.stopping && <ResumeControls run={run} />}
    </article>
  );
}
