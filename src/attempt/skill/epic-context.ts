import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { globSync } from 'tinyglobby';
import type { Layout } from '../../bmad/layout.ts';
import { taskOf } from '../../core/state.ts';
import { safeName } from '../../journal/paths.ts';
import { plansStory } from '../../loop/loop.ts';
import { readIfPresent } from '../../system/read-file.ts';
import { writeWhole } from '../../system/write-file.ts';
import { sha256 } from '../../text/hash.ts';
import { worktreeOf } from '../../worktree/task-worktree.ts';
import type { ActiveAttempt } from '../active.ts';
import type { RunFacts } from '../engine.ts';
import { buildSkillOf } from './overrides.ts';

// Before it plans a story, `bmad-build-auto` has a subagent sum up the epic, unless it finds a summary newer than the
// planning documents. In a fresh worktree it never does. So the first story's is kept with the run and handed on.

const LONGEST_WAIT_MS = 5 * 60_000;
const POLL_MS = 500;

/** The context of one epic, and where the run keeps it. */
interface EpicContext {
  epic: string;
  layout: Layout;
  store: string;
}

/** Gives the worktree the epic's context. If a story that began earlier is compiling it, this one waits for that. */
export async function receiveEpicContext(facts: RunFacts, active: ActiveAttempt, dir: string): Promise<void> {
  const context = contextFor(facts, active, dir);
  if (!context || currentIn(context, dir)) return;
  const { state, workspace } = facts;
  const { attempt, signal } = active;
  const kept = keptFile(context, dir);
  for (const start = performance.now(); !existsSync(kept); await sleep(POLL_MS)) {
    const earlier = [...state.running]
      .filter(({ id, step }) => id < attempt.id && step === attempt.step)
      .map(({ task }) => taskOf(state, task))
      .filter(({ plan }) => plan.epic === context.epic);
    if (earlier.length === 0 || signal.aborted || performance.now() - start > LONGEST_WAIT_MS) return;
    for (const { projectDir } of earlier.flatMap((task) => worktreeOf(workspace, task) ?? []))
      keep(context, projectDir, { settledMs: POLL_MS });
  }
  writeWhole(fileIn(context, dir), readFileSync(kept));
}

/** Keeps the context that an attempt has left, for the epic's other stories. */
export function keepEpicContext(facts: RunFacts, active: ActiveAttempt, dir: string): void {
  const context = contextFor(facts, active, dir);
  if (context) keep(context, dir, { settledMs: 0 });
}

function contextFor(
  { definition, workspace }: RunFacts,
  { task, step }: ActiveAttempt,
  dir: string,
): EpicContext | undefined {
  const { layout, loop } = definition;
  const { epic } = task.plan;
  const skill = buildSkillOf(loop, step);

  // For a spec folder, which has no epics, the skill compiles nothing.
  if (!plansStory(step) || !skill || !epic || !layout?.epicsFiles.length) return undefined;
  if (!existsSync(join(dir, dirname(skill), 'compile-epic-context.md'))) return undefined;
  return { epic, layout, store: join(workspace.run.dir, 'epic-context') };
}

/** Copies a worktree's context to the run, unless it has changed within `settledMs` and so may be half written. */
function keep(context: EpicContext, dir: string, { settledMs }: { settledMs: number }): void {
  const current = currentIn(context, dir);
  if (!current || Math.abs(Date.now() - current.writtenAt) < settledMs) return;
  const kept = keptFile(context, dir);
  if (!existsSync(kept)) writeWhole(kept, current.content);
}

/** The context in a worktree, if the skill would take it as it is. */
function currentIn(context: EpicContext, dir: string): { content: Buffer; writtenAt: number } | undefined {
  const file = fileIn(context, dir);
  const content = readIfPresent(file);
  if (!content?.toString().startsWith(`# Epic ${context.epic} Context`)) return undefined;
  const timeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const writtenAt = timeOf(file);
  return planningFiles(context, dir).some((path) => timeOf(path) > writtenAt) ? undefined : { content, writtenAt };
}

/** The name has a digest of the planning documents, so the kept context is used only while they are unchanged. */
function keptFile(context: EpicContext, dir: string): string {
  const digests = planningFiles(context, dir).map((path) => sha256(readIfPresent(path) ?? ''));
  return join(context.store, `${safeName(context.epic)}-${sha256(digests.join()).slice(0, 12)}.md`);
}

function planningFiles({ layout }: EpicContext, dir: string): string[] {
  const found = globSync('**/*.md', {
    cwd: join(dir, layout.planningDir),
    absolute: true,
    ignore: '**/node_modules/**',
  });
  return found.filter((path) => !path.startsWith(`${join(dir, layout.storiesDir)}/`)).sort();
}

function fileIn({ epic, layout }: EpicContext, dir: string): string {
  return join(dir, layout.storiesDir, `epic-${epic}-context.md`);
}
