import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { formatDuration } from '../../text/duration.ts';
import { groupBy } from '../../text/group-by.ts';
import { capital, formatCost } from '../../views/format.ts';
import type { Cost } from '../../views/ledger.ts';
import type { PageTask, Snapshot } from '../model.ts';
import { Graph, type GraphNode } from './graph.tsx';
import { Card, type Counts, Meter, Tally, useFirst } from './parts.tsx';
import { linkTo } from './selection.ts';
import { dollarsOf, standing, type Tone, toneOf } from './words.ts';

/** A larger sprint is drawn epic by epic, and only the epics at work are unfolded. */
const MOST_IN_ONE_GRAPH = 24;
const NAMES = { story: 'Stories', call: 'Calls', step: 'Steps', task: 'Tasks' };
const URGENCY: Tone[] = ['parked', 'running', 'failed', 'waiting', 'done', 'skipped'];

export function Graphs({ snapshot }: { snapshot: Snapshot }): VNode {
  const { run } = snapshot;
  const { unit } = run.tally;
  const name = NAMES[unit];
  // The script's own task gets no node, because the page's heading already shows its state.
  const tasks = snapshot.tasks.filter(({ kind }) => unit !== 'call' || kind === 'call');
  const [only] = tasks;
  const small = tasks.length <= MOST_IN_ONE_GRAPH;
  if (only && tasks.length === 1 && unit === 'step') {
    return (
      <Card title={name}>
        <Graph nodes={stepNodes(snapshot, only)} />
      </Card>
    );
  }
  if (small && unit !== 'call') {
    return (
      <Card title={name}>
        <Graph nodes={tasks.map(taskNode)} />
      </Card>
    );
  }
  const groups = groupBy(tasks, groupOf);
  const homes = new Map(tasks.map((task) => [task.key, groupOf(task)]));
  return (
    <Card title={name}>
      <div class="groups">
        {[...groups].map(([group, members]) => {
          const needed = new Set(members.flatMap(({ needs }) => needs).flatMap((need) => homes.get(need) ?? []));
          needed.delete(group);
          return (
            <Group
              key={group}
              name={group}
              title={run.epics[members[0]?.epic ?? '']}
              tasks={members}
              after={[...needed]}
              small={small}
            />
          );
        })}
      </div>
    </Card>
  );
}

function groupOf({ kind, epic, phase }: PageTask): string {
  if (kind === 'call') return phase ?? 'Calls';
  return epic === undefined ? 'The run' : `Epic ${epic}`;
}

function Group(props: { name: string; title?: string; tasks: PageTask[]; after: string[]; small: boolean }): VNode {
  const { name, title, tasks, after, small } = props;
  const tones = tasks.map(toneOf);
  // As in the run's own count, a retrospective is no story.
  const stories = tasks.filter(({ kind }) => kind === 'story');
  const counted = stories.length > 0 ? stories : tasks;
  const counts: Counts = Object.fromEntries([...groupBy(counted, toneOf)].map(([tone, alike]) => [tone, alike.length]));
  const atWork = tones.includes('running') || tones.includes('parked');
  // It unfolds by itself, and folds only when asked: someone may be reading it.
  const [open, setOpen] = useState(small || atWork);
  useEffect(() => {
    if (atWork) setOpen(true);
  }, [atWork]);
  return (
    <div class={open ? 'group open' : 'group'}>
      <button type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
        <span class="name">
          <strong>{name}</strong> {title !== name && title}
          {open && after.length > 0 && <span class="quiet"> after {after.join(', ')}</span>}
        </span>
        {open ? (
          <Tally counts={counts} />
        ) : (
          <span class="legend">
            {counts.done ?? 0} of {counted.length} done
          </span>
        )}
        <Meter counts={counts} />
      </button>
      {open && (tasks[0]?.kind === 'call' ? <Calls calls={tasks} /> : <Graph nodes={tasks.map(taskNode)} />)}
    </div>
  );
}

/** Of many calls, those that most deserve a look come first. */
function Calls({ calls }: { calls: PageTask[] }): VNode {
  const urgency = (call: PageTask): number => URGENCY.indexOf(toneOf(call));
  const sorted = calls.length > MOST_IN_ONE_GRAPH ? calls.toSorted((a, b) => urgency(a) - urgency(b)) : calls;
  const [shown, more] = useFirst(sorted, MOST_IN_ONE_GRAPH);
  return (
    <>
      <Graph nodes={shown.map(taskNode)} />
      {more}
    </>
  );
}

function taskNode(task: PageTask): GraphNode {
  const { key, needs, number, title, usage, reason } = task;
  return {
    ...{ id: key, needs, number, title, href: linkTo(key) },
    tone: toneOf(task),
    standing: standing(task),
    figure: task.state === 'waiting' ? '' : figureOf(usage),
    hint: [title, standing(task), reason.split('\n', 1)[0]].filter(Boolean).join('\n'),
  };
}

function stepNodes({ run, attempts }: Snapshot, task: PageTask): GraphNode[] {
  return run.steps.map(({ title: id, needs, state, cause, usage }) => ({
    ...{ id, needs, title: id, hint: id, tone: state },
    href: linkTo(task.key, attempts.findLast(({ step }) => step === id)?.id),
    standing: cause === 'approval' ? 'Needs approval' : capital(state),
    figure: figureOf(usage),
  }));
}

function figureOf(usage: Cost): string {
  return usage.usd > 0 ? dollarsOf(usage) : formatCost(usage) || (usage.ms > 0 ? formatDuration(usage.ms) : '');
}
