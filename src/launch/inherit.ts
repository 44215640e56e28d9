import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { outdatedWork } from '../controller/board/changes.ts';
import { carryOver } from '../core/carry-over.ts';
import { stepsAfter } from '../core/graph.ts';
import { isWithdrawn } from '../core/revisions.ts';
import type { RunPlan, TaskPlan } from '../core/run-plan.ts';
import { undelivered } from '../core/standing.ts';
import type { Task } from '../core/state.ts';
import { taskOf } from '../core/state.ts';
import type { Repository } from '../git/repository.ts';
import { type Definition, readDefinition } from '../journal/definition.ts';
import { readOpening } from '../journal/opening.ts';
import { attemptDir, type RunPaths } from '../journal/paths.ts';
import { plannedCopy } from '../journal/story-copies.ts';
import { runRefs } from '../landing/refs.ts';
import type { Loop } from '../loop/loop.ts';
import { fingerprint } from '../plan/fingerprint.ts';
import type { Problem } from '../problem.ts';
import { keptArtifacts } from '../worktree/ignored-artifacts.ts';
import { leaseName } from '../worktree/task-worktree.ts';
import { workRef } from '../worktree/worktree.ts';
import type { Basis } from './changed-steps.ts';
import { changedSteps } from './changed-steps.ts';
import type { EarlierRun, EarlierRuns } from './earlier-runs.ts';
import { changesOf, describeEarlierWork, holderOf } from './earlier-work.ts';

export interface Inheritance {
  /** The refs to set and to delete, once the new run exists. */
  refs: Record<string, string | undefined>;
  notes: Definition['notes'];
  notices: Problem[];
  earlierChanges: Definition['earlierChanges'];
  /** The run that each task's work comes from, and the lease's name there, by its name in the new run. */
  sources: Map<string, { run: RunPaths; name: string }>;
}

/** Hands the parked and undelivered work of earlier runs to the tasks of a new one, which it changes in place. */
export async function inherit(
  repo: Repository,
  plan: RunPlan,
  basis: Basis,
  earlierRuns: EarlierRuns,
  owing: EarlierRun | undefined,
): Promise<Inheritance> {
  const inheritance: Inheritance = { refs: {}, notes: {}, earlierChanges: {}, notices: [], sources: new Map() };
  if (owing) takeUndelivered(plan, owing, earlierRuns, inheritance);
  for (const task of plan.tasks.filter(({ commit, hold, skip }) => !commit && !hold && skip === undefined)) {
    const name = leaseName(plan.id, task);
    const holder = holderOf(task, plan, basis.loop, earlierRuns);
    const earlier = holder?.state.tasks.get(task.key);
    if (!holder || !earlier || earlier.end?.kind === 'done') continue;
    const former = leaseName(holder.run.id, task);
    inheritance.refs[workRef(plan.id, name)] = earlierRuns.refs.get(workRef(holder.run.id, former));
    inheritance.refs[workRef(holder.run.id, former)] = undefined;
    inheritance.sources.set(name, { run: holder.run, name: former });
    if (earlier.startedOver?.hasOldWork) {
      task.startsOver = true;
      continue;
    }
    const rules = plan.flows[task.flow] ?? [];
    const changed = await changedSteps(repo, readDefinition(holder.run), basis, task);
    const withdrawn = earlier.needs.find((need) => isWithdrawn(taskOf(holder.state, need)));
    for (const { id, vouches } of rules)
      if (vouches && withdrawn && task.kind === 'story')
        changed.set(id, `it was done on the work of ${withdrawn} that you took back`);
    const repeated = rules.flatMap(({ id }) => (changed.has(id) ? [id, ...stepsAfter(rules, id)] : []));
    task.passedOnBoard = task.passed ?? {};
    Object.assign(task, outdatedWork(task.key, textBegunWith(holder, earlier), basis.stories[task.key]));
    // Only the journal says what has passed. The board in a parked story's worktree holds an agent's word.
    Object.assign(
      task,
      carryOver(
        earlier,
        rules.filter(({ id }) => !repeated.includes(id)),
      ),
    );
    if (task.kind === 'run') inheritance.earlierChanges[task.key] = changesOf(holder, earlier, rules, repeated);
    inheritance.notes[task.key] = notesOf(holder, earlier, basis.loop);
    inheritance.notices.push({ message: describeEarlierWork(task, holder.run, earlier, changed), fix: '' });
  }
  for (const { run, state } of earlierRuns.runs.filter((other) => other !== owing)) {
    if (!earlierRuns.refs.has(runRefs(run.id).landed) || undelivered(state).length === 0) continue;
    const message = `Run ${run.id} landed work for ${state.settings.branch ?? 'a detached HEAD'} that was never delivered.`;
    inheritance.notices.push({ message, fix: `git merge ${runRefs(run.id).landed}` });
  }
  return inheritance;
}

/** The fingerprint of the story's text when the work on it began. */
function textBegunWith({ run }: EarlierRun, { plan }: Task): string {
  return plan.workedFrom ?? fingerprint((plan.story ?? readDefinition(run).stories[plan.key])?.text ?? '');
}

function takeUndelivered(
  plan: RunPlan,
  { run, state }: EarlierRun,
  { refs }: EarlierRuns,
  inheritance: Inheritance,
): void {
  const [from, to] = [runRefs(run.id), runRefs(plan.id)];
  for (const name of ['landed', 'delivered'] as const) {
    inheritance.refs[to[name]] = refs.get(from[name]);
    inheritance.refs[from[name]] = undefined;
  }
  const LANDED = 'landed earlier';
  for (const owed of undelivered(state)) {
    const { plan: earlier, commit, steps, guidance } = owed;
    const [landing] = [...steps.values()].filter(({ rule }) => rule.kind === 'land');
    if (!landing) continue;
    plan.flows[LANDED] = [{ ...landing.rule, id: 'land', needs: [], repair: undefined }];
    const key = earlier.kind === 'run' ? leaseName(run.id, earlier) : earlier.key;
    const remarks = [...steps.values()].flatMap((step) => step.remarks);
    const landed: TaskPlan = {
      ...earlier,
      key,
      flow: LANDED,
      needs: [],
      commit,
      repairing: undefined,
      guidance,
      passed: { land: { remarks } },
    };
    const at = plan.tasks.findIndex((task) => task.key === key);
    plan.tasks.splice(Math.max(at, 0), at === -1 ? 0 : 1, {
      ...landed,
      ...wholeFlow(owed, plan.tasks[at], plan.flows),
    });
  }
  inheritance.notices.push({ message: `The undelivered work of run ${run.id} is delivered with this one.`, fix: '' });
}

/**
 * If the new run has the task too, and it has passed every step of that run, it keeps those steps. Should it have to land
 * again, a conflict can then be resolved and reviewed.
 */
function wholeFlow(owed: Task, planned: TaskPlan | undefined, flows: RunPlan['flows']): Partial<TaskPlan> {
  const rules = planned && flows[planned.flow];
  if (!rules) return {};
  const { passed = {} } = carryOver(owed, rules);
  const hasPassedAll = rules.every(({ id, role }) => role !== 'main' || id in passed);
  return hasPassedAll ? { flow: planned.flow, needs: planned.needs, passed, passedOnBoard: planned.passed ?? {} } : {};
}

/** Notes are by position in the gate, so they hold only where the gate is as it was. */
function notesOf({ run, state }: EarlierRun, task: Task, loop: Loop): Definition['notes'][string] {
  const earlier = readDefinition(run);
  const gateOf = ({ steps }: Loop, id: string): string => JSON.stringify(steps.find((step) => step.id === id)?.gate);
  const notes = { ...earlier.notes[task.plan.key] };
  for (const attempt of task.attempts.flatMap((id) => state.attempts.get(id) ?? [])) {
    const opening = readOpening(attemptDir(run, attempt));
    if (opening) notes[attempt.step] = opening.notes;
  }
  return Object.fromEntries(Object.entries(notes).filter(([id]) => gateOf(earlier.loop, id) === gateOf(loop, id)));
}

export function inheritArtifacts(from: RunPaths, to: RunPaths): void {
  copyIfPresent(join(from.dir, 'artifacts'), join(to.dir, 'artifacts'));
}

export function inheritKeptArtifacts({ sources }: Inheritance, to: RunPaths): void {
  for (const [name, from] of sources) {
    copyIfPresent(keptArtifacts(from.run, from.name), keptArtifacts(to, name));
    copyIfPresent(plannedCopy(from.run, from.name), plannedCopy(to, name));
  }
}

function copyIfPresent(source: string, target: string): void {
  if (existsSync(source)) cpSync(source, target, { recursive: true });
}
