import { addSpending } from '../core/outcomes.ts';
import { agentName } from '../core/routes.ts';
import { attemptOf, type RunState, type Spending, type Task } from '../core/state.ts';
import { noSpending } from '../core/tasks.ts';
import { listRuns } from '../journal/paths.ts';
import { readJournal } from '../journal/read.ts';
import { unlessDamaged } from '../problem.ts';
import { endOf, inStartingOrder, schedule } from './schedule.ts';

/** Older runs say little about the project as it is now. */
const MOST_RUNS = 20;

/** What one task took from its first attempt to its landing, through however many runs. */
export interface Sample {
  flow: string;
  /** By step. A repair counts towards the step that it mends. */
  steps: Map<string, Spending & { agent?: string }>;
}

export interface History {
  samples: Sample[];
  /** The time for which stories were really at work, over what `schedule` gives for the same stories. */
  pace: number;
}

/** With `before`, of the runs that came before the one with that id. */
export function readHistory(projectDir: string, before?: string): History {
  const all = listRuns(projectDir);
  const runs = all
    .slice(0, before === undefined ? undefined : all.findIndex(({ id }) => id === before))
    .slice(-MOST_RUNS);
  return historyOf(runs.flatMap(({ journal }) => unlessDamaged(() => readJournal(journal).state) ?? []));
}

/** `runs` are oldest first. */
export function historyOf(runs: RunState[]): History {
  const samples: Sample[] = [];
  const unfinished = new Map<string, Sample>();
  let [busy, scheduled] = [0, 0];
  for (const state of runs) {
    for (const task of state.tasks.values()) {
      const { key, kind, flow } = task.plan;
      if (kind === 'call' || task.attempts.length === 0) continue;
      const sample = unfinished.get(key) ?? { flow, steps: new Map() };
      addAttempts(sample, state, task);
      unfinished.set(key, sample);
      if (task.commit && unfinished.delete(key)) samples.push(sample);
    }
    const stories = state.plan.tasks.filter(({ flow }) => flow === 'story');
    busy += busyTime(state, new Set(stories.map(({ key }) => key)));
    scheduled += endOf(
      schedule(inStartingOrder(stories), state.settings.jobs, ({ key }) => state.tasks.get(key)?.spent.ms ?? 0),
    );
  }
  return { samples, pace: scheduled > 0 ? busy / scheduled : 1 };
}

function addAttempts(sample: Sample, state: RunState, task: Task): void {
  let main = '';
  for (const { step, agent, end } of task.attempts.map((id) => attemptOf(state, id))) {
    const isMain = task.steps.get(step)?.rule.role === 'main';
    if (isMain) main = step;
    const id = main || ([...task.steps.values()].find(({ rule }) => rule.repair === step)?.rule.id ?? step);
    const total = sample.steps.get(id) ?? noSpending();
    if (end) addSpending(total, end);
    sample.steps.set(id, { ...(isMain && agent && { agent: agentName(agent) }), ...total });
  }
  // A step whose condition did not hold cost nothing, and the next story's may not either.
  for (const { rule, conditionHolds } of task.steps.values())
    if (conditionHolds === false && !sample.steps.has(rule.id)) sample.steps.set(rule.id, noSpending());
}

/** So waits for a person or for a usage limit are left out. */
function busyTime({ attempts }: RunState, keys: Set<string>): number {
  let [busy, until] = [0, 0];
  for (const { task, startedAfter, end } of attempts.values()) {
    if (!end || !keys.has(task)) continue;
    busy += Math.max(0, startedAfter + end.ms - Math.max(until, startedAfter));
    until = Math.max(until, startedAfter + end.ms);
  }
  return busy;
}
