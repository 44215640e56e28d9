import type { Outcome } from '../core/events.ts';
import type { AgentChoice, Usage } from '../core/terms.ts';

/** `audit.json`: the record of one attempt, with known secrets masked. */
export interface Audit {
  task: string;
  step: string;
  number: number;
  startedAt: string;
  endedAt: string;
  agent?: AgentChoice;
  /** SHA-256 of the prompt, and of each input by name. */
  hashes: { prompt?: string; inputs: Record<string, string> };
  /** Git trees of the worktree: `git diff <before> <after>` is what the attempt changed. */
  trees?: { before: string; after: string };
  checks: { name: string; ok: boolean; evidence?: string }[];
  exit?: { code: number | null; signal: string | null; stderrTail: string };
  usage?: Usage;
  outcome: Outcome;
}
