import type { ZodType } from 'zod';
import type { Evidence, Json, Remark } from '../core/terms.ts';
import type { Status, Tracker } from '../tracker/tracker.ts';

/** One item of a step's `gate`, with its arguments checked. A run stores this. */
export interface CheckSpec {
  name: string;
  args: Json;
}

export interface Change {
  /** From the top of the repository. */
  path: string;
  kind: 'added' | 'modified' | 'deleted';
}

/** What a check knows of its attempt, also before the agent starts. */
export interface StepContext {
  /** The project's folder in the worktree. */
  dir: string;
  /** Undefined in a loop that has no board. */
  tracker: Tracker | undefined;
  /** The story's key; undefined outside story scope. */
  story: string | undefined;
  /** The board line that this step may move: the story's, or in epic scope the retrospective's. */
  boardKey: string | undefined;
  /** Fills in a Liquid template, such as a path in a check's arguments. */
  render(template: string): string;
  /** Hides known secrets in a text that is to be noted or shortened. */
  mask(text: string): string;
}

/** What a check can ask once the agent has ended. */
export interface GateContext extends StepContext {
  /** The attempt's scratch folder. */
  tmp: string;
  /** Files other than BMAD's artifacts that differ from the tree after setup, or from the start of this attempt. */
  codeChanges(since: 'setup' | 'attempt'): Promise<Change[]>;
  /** The sprint's documents that the task has written as its work, such as a decision record. */
  writtenDocuments(): Promise<string[]>;
  /** A person has answered the story while it was parked, and may have done its work. */
  answered: boolean;
  /** Runs the project's tests, unless this code has been through them. */
  verify(): Promise<Verdict>;
  /** Runs a command line in `dir` with the attempt's variables and a deadline. */
  shell(command: string): Promise<{ ok: boolean; output: string }>;
}

/**
 * What the attempt is to write for a check, which itself writes nothing: a status on the board or in the front matter
 * of a file, or another change to a story file.
 */
export type StatusEdit =
  { key: string; status: Status } | { file: string; status: string } | { file: string; rewrite(bytes: Buffer): Buffer };

export type Verdict =
  | {
      ok: true;
      remarks?: Remark[];
      /** What must be written now, as when a skill has reported in its own file and the board must say the same. */
      sets?: StatusEdit;
      /** The project's checks have not run yet, and will run during the review. */
      deferred?: boolean;
    }
  | Failure;

export interface Failure extends Evidence {
  ok: false;
  /** For the step's next attempt. Its first line alone goes to `status`. */
  evidence: string;
  /** It parks the story at once. */
  blocked?: boolean;
  /** The unlanded work that the story is built on fails by itself. */
  ofBase?: boolean;
}

export interface Judged {
  name: string;
  verdict: Verdict;
}

export interface Start {
  /** What this check noted for the step's previous attempt, if there was one. */
  earlier: Json | undefined;
  /** What an earlier attempt left does not count, because this one opens a round of the step or the step has `retry: fresh`. */
  fresh: boolean;
}

export interface Check<Args extends Json = Json> {
  /** Reads what follows the name in the step file; undefined for a bare name. */
  args: ZodType<Args>;
  /** The status to set before the agent starts, so that what an earlier attempt said cannot pass this one. */
  resets?(args: Args, context: StepContext, fresh: Start['fresh']): StatusEdit | undefined;
  /** Runs before the agent. What it returns is stored and comes back to `judge`. */
  note?(args: Args, context: StepContext, start: Start): Json;
  judge(args: Args, context: GateContext, noted: Json | undefined): Verdict | Promise<Verdict>;
  /** The status that a story has once this check has passed. It tells where a story enters the loop. */
  reaches?(args: Args): Status | undefined;
  /** The scopes in which it has a meaning; undefined for all. */
  scopes?: ('story' | 'epic' | 'run')[];
  /** The Liquid templates among its arguments, which are checked with the loop. */
  templates?(args: Args): string[];
  /** The files that it asks the step to write, which are therefore the step's own. */
  owns?(args: Args, context: StepContext): string[];
  /** It requires the story's tasks and findings to be closed, so none may be open when the story lands. */
  tracksTasks?: boolean;
  /** It runs commands, so it is left out once another check has failed. */
  costly?: boolean;
  /** Its step approves the code as it stands, and so runs again when a later step changes that code. */
  vouches?: boolean;
  /** It passes only with new work, so a later step or a merge may not leave the story with none. */
  needsCode?: boolean;
  /** It runs the project's tests, which must then also pass before the run and at each landing. */
  runsTests?: boolean;
  /** Its step is an epic's retrospective. */
  isRetrospective?: boolean;
}
