import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readDeferredWork } from '../../bmad/deferred-entries.ts';
import type { RelevantEntry } from '../../bmad/deferred-relevant.ts';
import { entriesTouching } from '../../bmad/deferred-relevant.ts';
import { criteriaBeyond } from '../../bmad/story-criteria.ts';
import { readFrontMatter } from '../../bmad/story-file.ts';
import { readVerdicts } from '../../bmad/story-verdicts.ts';
import { storyKeyOf } from '../../core/changes.ts';
import type { Change } from '../../core/run-plan.ts';
import type { RunState, Task } from '../../core/state.ts';
import { remarksOf } from '../../core/state.ts';
import type { StepState } from '../../core/step-state.ts';
import { lastJudgedAttempt } from '../../core/step-state.ts';
import type { Json, Remark } from '../../core/terms.ts';
import type { RunPaths } from '../../journal/paths.ts';
import { plannedCopy, storyLeftBy } from '../../journal/story-copies.ts';
import { readInput } from '../../limits.ts';
import type { Variables } from '../../loop/variables.ts';
import { unlessDamaged } from '../../problem.ts';
import { readIfPresent } from '../../system/read-file.ts';
import { today } from '../../system/today.ts';
import type { Tracker } from '../../tracker/tracker.ts';
import { worktreeOf } from '../../worktree/task-worktree.ts';
import type { Leased } from '../../worktree/worktree.ts';
import type { RunFacts } from '../engine.ts';
import { alteredCriteriaRemarks } from '../story-file.ts';
import { failureFor } from './guidance.ts';
import { pullVariables } from './pull-variables.ts';
import { resultsFor } from './results.ts';

const MOST_NEEDS_NAMED = 20;
/** These say nothing about the story's own work. */
const NOT_FOR_AGENTS: Remark['kind'][] = ['deferred finding', 'known failures', 'flaky'];

/** What a step's templates can name. Before the task has a worktree, files are looked for in the user's checkout. */
export function variablesFor(
  facts: RunFacts,
  task: Task,
  step: StepState,
  {
    previous = '',
    checks = [],
    failing = { tests: [], checks: [] },
  }: { previous?: string; checks?: string[]; failing?: Variables['failing'] },
): Variables & { input?: Json; change?: Change } {
  const { definition, state, workspace } = facts;
  const { layout } = definition;
  const worktree = worktreeOf(workspace, task);
  const dir = worktree?.projectDir ?? workspace.run.projectDir;
  const merge = [...task.steps.values()].find((each) => each.merge)?.merge;
  const fileOf = (key: string): string => workspace.tracker?.storyFile(dir, key).path ?? '';
  return {
    story: storyVariables(facts, task, step, dir, worktree),
    epic: epicVariables(facts, task),
    paths: {
      board: layout?.board ?? '',
      stories: layout?.storiesDir ?? '',
      planning: layout?.planningDir ?? '',
      deferred: layout?.deferredFile ?? '',
      epics: layout?.epicsFiles ?? [],
      tracker: layout?.tracker ?? '',
    },
    run: {
      id: workspace.run.id,
      stories: Object.keys(definition.stories),
      // Few templates name it, and it grows with the sprint.
      get plan(): string {
        return planLines(state);
      },
      note: definition.note,
      date: today(),
    },
    attempt: { number: step.judged + 1, limit: step.judged - step.used + step.rule.attempts },
    verify: checks,
    failing,
    skills: definition.loop.skills,
    steps: Object.fromEntries(resultsFor(facts, task, step).map(({ id, output }) => [id, { output }])),
    failure: failureFor(task, step),
    previous,
    remarks: distinct([...remarksOf(task), ...alteredCriteriaRemarks(workspace, task.plan, dir)]).filter(
      ({ kind }) => !NOT_FOR_AGENTS.includes(kind),
    ),
    merge: {
      happened: merge !== undefined,
      files: merge?.files ?? [],
      stories: (merge?.tasks ?? []).flatMap((key) => {
        const other = state.tasks.get(key)?.plan;
        return other?.kind === 'story' ? { key, title: other.title, file: fileOf(storyKeyOf(other)) } : [];
      }),
    },
    pull: pullVariables(state, task),
    input: definition.questions?.[task.plan.key]?.input ?? definition.input,
    change: task.plan.change,
  };
}

function planLines({ plan }: RunState): string {
  const stories = plan.tasks.filter(({ kind, hold, skip, commit }) => kind === 'story' && !hold && !skip && !commit);
  const keys = new Set(stories.map(({ key }) => key));
  return stories
    .map(({ key, title, needs }) => {
      const after = needs.filter((need) => keys.has(need)).join(', ');
      return `- ${key}: ${title}${after && ` (after ${after})`}`;
    })
    .join('\n');
}

function storyVariables(
  { definition, workspace }: Omit<RunFacts, 'state'>,
  { plan }: Task,
  step: StepState,
  dir: string,
  worktree: Leased | undefined,
): Variables['story'] {
  const story = definition.stories[plan.key];
  const { tracker } = workspace;
  if (plan.kind !== 'story' || !story || !tracker) return undefined;
  const file = tracker.storyFile(dir, story.key);
  // The work on a story that was begun by hand starts before our base.
  const begun = ['in-progress', 'review'].includes(story.status);
  const base = story.status === 'review' ? '' : (worktree?.record.lease.base ?? '');
  return {
    key: story.key,
    number: story.number ?? story.key,
    title: story.title,
    file: file.path,
    file_exists: file.exists,
    status: unlessDamaged(() => tracker.statusOf(dir, story.key)) ?? story.status,
    text: story.text,
    criteria: criteriaBeyond(readIfPresent(plannedCopy(workspace.run, plan.key))?.toString() ?? '', story.text),
    verdicts: lastVerdicts(workspace.run, plan.key, step),
    source: story.source ?? '',
    needs: existingFiles(tracker, dir, story.needs),
    baseline: (begun && unlessDamaged(() => recordedBaseline(join(dir, file.path)))) || base,
    checkpoints: story.checkpoints ?? [],
    // Few templates name it, and the ledger may be long.
    get deferred(): RelevantEntry[] {
      const ledger = readIfPresent(join(dir, tracker.layout.deferredFile));
      return ledger ? entriesTouching(readDeferredWork(ledger), story) : [];
    },
  };
}

function lastVerdicts(run: RunPaths, task: string, step: StepState): string[] {
  const id = step.rule.vouches ? lastJudgedAttempt(step) : undefined;
  const text = id === undefined ? undefined : storyLeftBy(run, { id, task, step: step.rule.id });
  return readVerdicts(text ?? '').map(({ verdict, criterion, evidence }) => `${verdict}: ${criterion}: ${evidence}`);
}

/** Each step that passes makes the same remark again. */
function distinct(remarks: Remark[]): Remark[] {
  return [...new Map(remarks.map((remark) => [remark.kind + remark.text, remark])).values()];
}

function existingFiles(tracker: Tracker, dir: string, keys: string[]): string[] {
  return keys
    .slice(-MOST_NEEDS_NAMED)
    .map((key) => tracker.storyFile(dir, key))
    .filter(({ exists }) => exists)
    .map(({ path }) => path);
}

function recordedBaseline(file: string): string | undefined {
  const fields = existsSync(file) ? readFrontMatter(readInput(file, 'story file')) : {};
  return /^[0-9a-f]{7,64}$/.exec(String(fields.baseline_commit ?? fields.baseline_revision))?.[0];
}

function epicVariables({ definition, state }: Omit<RunFacts, 'workspace'>, { plan }: Task): Variables['epic'] {
  const epic = definition.epics[plan.epic ?? ''];
  if (!epic) return undefined;
  const isDone = (key: string): boolean => {
    const task = state.tasks.get(key);
    return !task || task.end?.kind === 'done' || task.plan.closed === true;
  };
  return {
    id: epic.id,
    title: epic.title,
    stories: epic.stories,
    finished: epic.finishes && epic.stories.every(isDone),
    retro_key: epic.retrospective?.key ?? '',
    retro_open: epic.retrospective?.open ?? false,
  };
}
