import type { PullSettings, PullWork } from './pull-terms.ts';
import type { AgentChoice, Budget, Complexity, Evidence, Guidance, Json, Remark, Route } from './terms.ts';

/** What the scheduler knows of a step. */
export interface StepRule {
  id: string;
  kind: 'agent' | 'command' | 'ask' | 'land' | 'script';
  /** `repair` and `triage` steps run only when another has failed. */
  role: 'main' | 'repair' | 'triage';
  needs: string[];
  attempts: number;
  access: 'read' | 'write';
  retry: 'resume' | 'fresh';
  /** It has a condition to be judged when it becomes ready. */
  conditional: boolean;
  /** It vouches for the code as it stands, so its pass ends when a later step changes that code. */
  vouches: boolean;
  /** It writes the story's plan, and no code. */
  plans?: boolean;
  repair?: string;
  agent?: AgentChoice[];
  /** A step whose routes hold for this one too. */
  routedAs?: string;
}

/** The flow of a task that only commits planning files which storyloop has written. */
export const PAPERWORK_FLOW = 'paperwork';

/** A piece of work that goes through a flow of steps: a story, a retrospective, a script's call. */
export interface TaskPlan {
  key: string;
  kind: 'story' | 'epic' | 'run' | 'call';
  title: string;
  /** Names an entry of `RunPlan.flows`. */
  flow: string;
  needs: string[];
  number?: string;
  epic?: string;
  complexity?: Complexity;
  /** The steps that had passed already when the run began, with any result that they gave. */
  passed?: Record<string, { output?: Json; remarks?: Remark[] }>;
  /**
   * Set if it inherits an earlier run's work: the steps that count as passed by its status on the board alone, which is
   * where it would start over.
   */
  passedOnBoard?: TaskPlan['passed'];
  /** It was told to start over in an earlier run, which had yet to set its work aside. */
  startsOver?: boolean;
  /** The story as planned, if it joined the run later or has changed since. Otherwise the run's definition has it. */
  story?: PlannedText;
  /** If the story's text has changed since its work began, the fingerprint of the earlier text. */
  workedFrom?: string;
  /** The step whose repair an earlier run had yet to finish, and why it was needed. */
  repairing?: { step: string; failure: string; merge?: Merge; by?: string; evidence?: Evidence };
  /** What people and triage told its agents in an earlier run. */
  guidance?: Guidance[];
  commitMessage?: string;
  /** Why it cannot run at all. */
  hold?: Hold;
  /** Why it is shown and not run. */
  skip?: string;
  /** The user has finished or dropped it themselves, so its epic counts as finished without it. */
  closed?: boolean;
  /** The commit that an earlier run landed and did not deliver. */
  commit?: string;
  /**
   * The `needs` that come only from the order of the board. It is set only on a story whose needs are to be inferred.
   */
  byOrder?: string[];
  /** What it is to do to a story that has landed. */
  change?: Change;
  /** What it is to do for the run's pull request. */
  pull?: PullWork;
  /** What its work from an earlier run is built on, if that includes stories which have not landed. */
  base?: Base;
  /** For a call: the task whose script made it, what the script asked of the routes, and the call itself. */
  parent?: string;
  /** `modelFor` lists the agents that the model's name means something to. */
  choice?: Partial<AgentChoice> & { modelFor?: string[] };
  call?: Json;
}

/** `story` is its key on the board, and `commits` are newest first. */
export type Change = { story: string; title: string } & (
  | { kind: 'rework'; wish: string }
  | { kind: 'undo'; commits: string[] }
);

/** The work of a story that has not landed, as one commit on that story's own base. */
export interface Layer {
  task: string;
  snapshot: string;
  /** Its checks were still running. */
  unchecked?: boolean;
  /** Its story has started over since, so none of this code may land. */
  discarded?: boolean;
}

/** The commit that a task's work is measured against: a tip of the run, with any layers on it. */
export interface Base {
  commit: string;
  tip: string;
  on: Layer[];
}

export interface Hold {
  /**
   * `status`: its word on the board, which is also what no code means. `uncommitted`: it is new, and in no commit.
   * `outdated`: its text has changed under its work. `withdrawn`: the user has taken its commit off their branch.
   */
  code?: 'status' | 'uncommitted' | 'outdated' | 'withdrawn';
  reason: string;
  fix: string;
}

export interface PlannedText {
  /** On the board. A task that works on a story a second time has a key of its own. */
  key: string;
  number?: string;
  title: string;
  status: string;
  text: string;
  source?: string;
  needs: string[];
  instructions?: string;
  checkpoints?: ('spec' | 'done')[];
  listing?: Listing;
}

/** A story's line of the board, and the keys of the lines above it, nearest first. */
export interface Listing {
  line: string;
  after: string[];
}

export interface EpicText {
  id: string;
  title: string;
  stories: string[];
  /** Every story of it that is open is part of the run. */
  finishes: boolean;
  retrospective?: { key: string; open: boolean };
}

/** What the user's board and epics now say about a task. `story` and `passed` are given only if they have changed. */
export type Revision = Pick<TaskPlan, 'needs' | 'hold' | 'skip' | 'closed' | 'workedFrom' | 'story' | 'passed'>;

/** What a landing ran into. */
export interface Merge {
  /** The files in conflict. There are none if the merge was clean and something else failed. */
  files: string[];
  /** The tasks that landed while this one was in flight. */
  tasks: string[];
}

/** What `resume` may change. */
export interface Settings {
  jobs: number;
  /** A story may start on needs that are still in review. */
  ahead?: boolean;
  /** From flags, which beat `RunPlan.routes`. */
  flagRoutes: Route[];
  budget: Budget;
  /** Where the work is delivered; undefined if the run began on a detached HEAD. */
  branch?: string;
  /** Set if that branch is to be pushed, and to become a pull request. */
  pr?: PullSettings;
}

export interface RunPlan {
  id: string;
  /** What is being run, in a few words. */
  title: string;
  /** The words that selected its stories, if any were given. A story that is added later belongs to the run if they cover it. */
  selection?: string[];
  flows: Record<string, StepRule[]>;
  tasks: TaskPlan[];
  settings: Settings;
  routes: Route[];
  defaultAgent: string;
  storyBudget: Budget;
}

/** Whether the step makes the work, as opposed to judging, approving or landing it. */
export function writesCode({ kind, access, vouches }: StepRule): boolean {
  return (kind === 'agent' || kind === 'command') && access === 'write' && !vouches;
}
