import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { storyKeyOf } from '../core/changes.ts';
import type { Judged } from '../gates/check.ts';
import { countsOnly, readPatch } from '../git/patch.ts';
import { ATTEMPT_FILES } from '../journal/attempt-files.ts';
import type { Audit } from '../journal/audit.ts';
import type { ExitRecord } from '../runner/protocol.ts';
import { mask, maskedJson } from '../secrets/secrets.ts';
import { readIfPresent, readRecord } from '../system/read-file.ts';
import { writeRecord } from '../system/write-file.ts';
import { sha256 } from '../text/hash.ts';
import type { Tracker } from '../tracker/tracker.ts';
import type { Workspace } from '../worktree/workspace.ts';
import type { ActiveAttempt, Ended } from './active.ts';
import type { RunFacts } from './engine.ts';
import { resultsFor } from './prompt/results.ts';

/** What an attempt has found out so far. It is kept as it goes, so that one that ends early has a record too. */
export interface Findings {
  exit?: ExitRecord;
  trees?: Audit['trees'];
  checks: Judged[];
  /**
   * Its changes were undone after a fault, so its session must not be resumed: it would assume that they are still
   * there.
   */
  undone?: boolean;
}

/** Hashes the story file as the attempt finds it, since the attempt may change it. */
export function noteInputs(tracker: Tracker | undefined, { task, dir }: ActiveAttempt, projectDir: string): void {
  if (task.plan.kind !== 'story') return;
  const path = tracker?.storyFile(projectDir, storyKeyOf(task.plan)).path;
  const content = path && readIfPresent(join(projectDir, path));
  if (content) writeRecord(join(dir, ATTEMPT_FILES.inputs), { [path]: sha256(content) });
}

export function writeAudit(
  facts: RunFacts,
  active: ActiveAttempt,
  { exit, trees, checks }: Findings,
  { outcome, usage }: Ended,
): void {
  const { attempt, task, step, stepState, dir } = active;
  const prompt = readIfPresent(join(dir, ATTEMPT_FILES.prompt));
  const results = resultsFor(facts, task, stepState).map(({ id, output }) => [
    `steps.${id}`,
    sha256(JSON.stringify(output)),
  ]);
  const audit: Audit = {
    task: attempt.task,
    step: attempt.step,
    number: attempt.number,
    startedAt: new Date(attempt.startedAt).toISOString(),
    endedAt: new Date().toISOString(),
    agent: attempt.agent && { ...attempt.agent, model: exit?.report.model ?? attempt.agent.model },
    hashes: {
      prompt: prompt && sha256(prompt),
      inputs: {
        step: sha256(JSON.stringify(step)),
        ...readRecord<object>(join(dir, ATTEMPT_FILES.inputs)),
        ...Object.fromEntries(results),
      },
    },
    trees,
    checks: checks.map(({ name, verdict }) => ({
      name,
      ok: verdict.ok,
      evidence: verdict.ok ? undefined : verdict.evidence,
    })),
    exit: exit && { code: exit.code, signal: exit.signal, stderrTail: exit.stderrTail },
    usage,
    outcome,
  };
  writeFileSync(join(dir, ATTEMPT_FILES.audit), `${maskedJson(audit, facts.workspace.secrets, 2)}\n`);
}

const LARGEST_KEPT_PATCH = 32 * 1024 * 1024;

export async function keepChange(
  { repo, secrets }: Pick<Workspace, 'repo' | 'secrets'>,
  dir: string,
  trees: Findings['trees'],
): Promise<void> {
  const patch = trees && trees.before !== trees.after && (await readPatch(repo.top, trees.before, trees.after));
  if (!patch) return;
  const kept = patch.length > LARGEST_KEPT_PATCH ? countsOnly(patch) : patch;
  writeFileSync(join(dir, ATTEMPT_FILES.change), mask(kept, secrets));
}
