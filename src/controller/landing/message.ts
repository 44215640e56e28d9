import { join } from 'node:path';
import type { ActiveAttempt } from '../../attempt/active.ts';
import type { RunFacts } from '../../attempt/engine.ts';
import { variablesFor } from '../../attempt/prompt/variables.ts';
import { type Private, safeCommitMessage } from '../../forge/text/safe.ts';
import { asCommitBody, summaryOf } from '../../landing/summary.ts';
import { render } from '../../loop/render.ts';
import { readIfPresent } from '../../system/read-file.ts';
import type { Leased } from '../../worktree/worktree.ts';

/** The message of a task's commit: the one that a person has given, or else its `land` step filled in. */
export async function landingMessage(
  facts: RunFacts,
  { task, step, stepState }: ActiveAttempt,
  worktree: Leased,
): Promise<string> {
  if (task.commitMessage !== undefined) return task.commitMessage;
  const { secrets, repo, pool } = facts.workspace;
  const hidden: Private = { secrets, roots: [worktree.dir, repo.top, pool.dir] };
  const variables = variablesFor(facts, task, stepState, {});
  const { story } = variables;
  const file = (story && readIfPresent(join(worktree.projectDir, story.file))?.toString()) ?? '';
  let summary = story ? await summaryOf(worktree, { file, planned: story.text }) : '';
  const { change } = task.plan;
  if (story && change?.kind === 'rework') {
    story.title = change.wish;
    summary = `A rework of story ${story.number}, as a person asked: ${change.wish}\n\n${summary}`;
  }
  return render(step.body, { ...(asText(variables, hidden) as object), summary: asCommitBody(summary, hidden) });
}

/**
 * Defuses the variables of a commit template. The template itself may close an issue or skip CI, but text from agents
 * and stories may not.
 */
function asText(value: unknown, hidden: Private): unknown {
  if (typeof value === 'string') return safeCommitMessage(value, hidden);
  if (Array.isArray(value)) return value.map((item) => asText(item, hidden));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, asText(item, hidden)]));
}
