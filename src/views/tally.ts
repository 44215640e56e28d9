import { dependentsIn, reachable } from '../core/graph.ts';
import type { RunState } from '../core/state.ts';
import { formatDuration } from '../text/duration.ts';
import { joined } from '../text/lists.ts';
import { formatRoughly, formatTotalCost } from './format.ts';
import type { RunView } from './run-view.ts';
import type { TaskView } from './task-view.ts';
import { needsPerson } from './task-view.ts';

/** How far a run has come. */
export interface Tally {
  /** What is counted: stories, where the run has any. */
  unit: 'story' | 'step' | 'call' | 'task';
  /** The unit as a word that fits `total`. */
  noun: string;
  total: number;
  done: number;
  running: number;
  parked: number;
  skipped: number;
  /** The estimated time until all work that needs no person is over. Undefined until a story has finished. */
  leftMs?: number;
}

/** A story that has outlasted the average is taken to have this share of it still to go. */
const LEAST_SHARE_LEFT = 0.15;
/** A story that is built ahead waits for about this share of its need's time. */
const SHARE_BEFORE_REVIEW = 0.7;

export function tally(state: RunState, view: RunView): Tally {
  const [unit, many, counted] = unitsOf(view);
  const inState = (wanted: TaskView['state']): number => counted.filter((task) => task.state === wanted).length;
  return {
    unit,
    noun: counted.length === 1 ? unit : many,
    total: counted.length,
    done: inState('done'),
    running: inState('running'),
    parked: inState('parked'),
    skipped: inState('skipped'),
    leftMs: view.state === 'running' ? timeLeft(state, view) : undefined,
  };
}

/** A skipped script is counted as one task, since counting the calls that passed would make it look done. */
function unitsOf({
  state,
  stories,
  steps,
  tasks,
}: RunView): [unit: Tally['unit'], plural: string, counted: TaskView[]] {
  if (stories.length > 0) return ['story', 'stories', stories];
  if (steps.length > 0) return ['step', 'steps', steps];
  const calls = tasks.filter(({ kind }) => kind === 'call');
  if (calls.length > 0 && state !== 'skipped') return ['call', 'calls', calls];
  return ['task', 'tasks', tasks.filter(({ kind }) => kind !== 'call')];
}

export function tallyLine({ unit, noun, total, done, running, parked, skipped, leftMs }: Tally, view: RunView): string {
  const undone = view.stories.filter((story) => story.undone).length;
  const counts = joined(
    ', ',
    view.state === 'skipped' ? 'Nothing landed' : `${done} of ${total} ${noun} done`,
    undone > 0 && `${undone} undone since`,
    running > 0 && `${running} running`,
    parked > 0 && `${parked} ${unit === 'call' ? 'failed' : 'parked'}`,
    skipped > 0 && `${skipped} skipped`,
  );
  const left = leftMs !== undefined && `about ${formatRoughly(leftMs)} left`;
  return joined(' · ', counts, formatDuration(view.usage.ms), formatTotalCost(view.usage), left);
}

/** Gives the stories that cannot start until a task is over. */
export function heldUpBy({ stories }: RunView): (key: string) => Set<string> {
  const waiting = stories.filter(({ cause }) => cause === 'needs');
  const dependents = dependentsIn(waiting.map(({ key, needs }) => [key, needs]));
  return (key) => reachable(key, (each) => dependents.get(each) ?? []);
}

/** The longer of the longest chain and the whole work spread over the jobs, at the pace of the stories so far. */
function timeLeft(state: RunState, view: RunView): number | undefined {
  const finished = view.stories.filter((story) => story.state === 'done' && story.usage.ms > 0);
  if (finished.length === 0) return undefined;
  const average = finished.reduce((sum, { usage }) => sum + usage.ms, 0) / finished.length;
  const behind = heldUpBy(view);
  const stuck = new Set<string>();
  for (const { key } of view.stories.filter((story) => needsPerson(story) || story.cause === 'weekly budget'))
    for (const held of [key, ...behind(key)]) stuck.add(held);
  const perLink = state.settings.ahead && view.jobs > 1 ? SHARE_BEFORE_REVIEW : 1;
  let [work, chain] = [0, 0];
  for (const story of view.stories) {
    if ((story.state !== 'running' && story.state !== 'waiting') || stuck.has(story.key)) continue;
    const left = Math.max(average - story.usage.ms, average * LEAST_SHARE_LEFT);
    const wait = Math.max(0, (story.until ?? 0) - state.at);
    work += left;
    chain = Math.max(chain, wait + left + average * perLink * ((state.pathLengths.get(story.key) ?? 1) - 1));
  }
  const longestWait = Math.max(0, ...view.resting.map(({ until }) => until - state.at));
  return work === 0 ? undefined : Math.max(work / view.jobs, Math.min(chain, work + longestWait));
}
