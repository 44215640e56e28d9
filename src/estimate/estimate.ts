import { dependentsIn, reachable } from '../core/graph.ts';
import type { RunPlan, TaskPlan } from '../core/run-plan.ts';
import type { Spending } from '../core/state.ts';
import { noSpending } from '../core/tasks.ts';
import type { Budget, Cap } from '../core/terms.ts';
import { type Expectations, expectationsFor, spreadOf, sumOf } from './expected.ts';
import type { History } from './history.ts';
import { endOf, inStartingOrder, type Span, schedule } from './schedule.ts';

/** Four runs in five should come out between the two. */
export interface Range {
  low: number;
  high: number;
}

/** What a run would take. This is `estimate` in `plan --json`. */
export interface Estimate extends Omit<Expectations, 'byTask'> {
  /** How many stories would run, and how many earlier ones the estimate rests on. */
  stories: number;
  basis: number;
  /** Without waits for a usage limit or a person. */
  ms: Range;
  /** Null if the agents reported none. */
  usd: Range | null;
  tokens: Range | null;
  /**
   * How far the budget would go. `first` are the stories that are likeliest to be done, as many as the low end.
   * Null if it has no cap that the earlier runs can be compared with.
   */
  reach: { stories: Range; chanceOfAll: number; first: string[] } | null;
}

/** A long plan varies little, and needs few trials. */
const TRIALS = { least: 30, most: 500, tasksInAll: 100_000 };

/** Plays the run through many times, with tasks that vary as the earlier ones did. Undefined if there is nothing to go by. */
export function estimate(plan: Omit<RunPlan, 'id'>, { samples, pace }: History): Estimate | undefined {
  const earlier = samples.filter(({ flow }) => flow === 'story');
  const tasks = inStartingOrder(startable(plan.tasks));
  const stories = new Set(tasks.filter(({ kind }) => kind === 'story').map(({ key }) => key));
  if (earlier.length === 0 || stories.size === 0) return undefined;

  const { byTask, ...doubts } = expectationsFor(plan, tasks, samples);
  const whole = sumOf([...byTask.values()]);
  const { jobs, budget } = plan.settings;
  const caps = (['usd', 'tokens', 'ms'] as const).filter((cap) => budget[cap] !== undefined && whole[cap] > 0);
  const sigma = spreadOf(earlier);
  const normal = seededNormal();
  const play = (factorOf: () => number): Spending & { finished: string[] } => {
    const spent = new Map([...byTask].map(([key, mean]) => [key, sumOf([mean], factorOf())]));
    const spans = schedule(tasks, jobs, ({ key }) => (spent.get(key)?.ms ?? 0) * pace);
    const finished = finishedWithin(budget, caps, spans, spent).filter((key) => stories.has(key));
    return { ...sumOf([...spent.values()]), ms: endOf(spans), finished };
  };

  const length = Math.min(TRIALS.most, Math.max(TRIALS.least, Math.floor(TRIALS.tasksInAll / tasks.length)));
  const trials = Array.from({ length }, () => {
    // The mean itself is only known as well as a few stories show it, and that error is the same for every task.
    const error = Math.exp((normal() * sigma) / Math.sqrt(earlier.length));
    return play(() => error * Math.exp(normal() * sigma - sigma ** 2 / 2));
  });
  const rangeOf = (cap: Cap): Range => middleOf(trials.map((trial) => trial[cap]));
  const reached = middleOf(trials.map(({ finished }) => finished.length));
  const inOrder = schedule(tasks, jobs, ({ key }) => byTask.get(key)?.ms ?? 0).sort((a, b) => a.end - b.end);
  const reach = {
    stories: reached,
    chanceOfAll: trials.filter(({ finished }) => finished.length === stories.size).length / length,
    first: inOrder.flatMap(({ key }) => (stories.has(key) ? key : [])).slice(0, reached.low),
  };
  return {
    stories: stories.size,
    basis: earlier.length,
    ms: rangeOf('ms'),
    usd: whole.usd > 0 ? rangeOf('usd') : null,
    tokens: whole.tokens > 0 ? rangeOf('tokens') : null,
    reach: caps.length > 0 ? reach : null,
    ...doubts,
  };
}

/** Less those that are held, and those that wait for one. */
function startable(tasks: TaskPlan[]): TaskPlan[] {
  const dependents = dependentsIn(tasks.map(({ key, needs }) => [key, needs]));
  const held = tasks.filter(({ hold }) => hold).map(({ key }) => key);
  const stuck = reachable('', (key) => (key === '' ? held : (dependents.get(key) ?? [])));
  return tasks.filter(({ key, skip }) => skip === undefined && !stuck.has(key));
}

/** The tasks that end before a cap is reached. Those beside them spend meanwhile, and are cut off unfinished. */
function finishedWithin(budget: Budget, caps: Cap[], spans: Span[], spent: Map<string, Spending>): string[] {
  if (caps.length === 0) return [];
  const moments = spans.flatMap(({ key, start, end }) => {
    const rate = sumOf([spent.get(key) ?? noSpending()], 1 / Math.max(1, end - start));
    return [
      { at: start, rate, sign: 1, key },
      { at: Math.max(end, start + 1), rate, sign: -1, key },
    ];
  });
  const [used, burning] = [noSpending(), noSpending()];
  const finished: string[] = [];
  for (const { at, rate, sign, key } of moments.sort((a, b) => a.at - b.at)) {
    for (const cap of ['usd', 'tokens'] as const) {
      used[cap] += burning[cap] * (at - used.ms);
      burning[cap] += sign * rate[cap];
    }
    used.ms = at;
    if (caps.some((cap) => used[cap] > (budget[cap] ?? 0))) break;
    if (sign < 0) finished.push(key);
  }
  return finished;
}

function middleOf(values: number[]): Range {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (share: number): number => sorted[Math.round(share * (sorted.length - 1))] ?? 0;
  return { low: at(0.1), high: at(0.9) };
}

/** The same plan must always get the same estimate. This is Lehmer's generator, through Box and Muller's transform. */
function seededNormal(): () => number {
  let seed = 20_270_101;
  const uniform = (): number => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed / 2_147_483_647;
  };
  return () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
}
