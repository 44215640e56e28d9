import type { Outcome } from '../core/events.ts';
import type { StepRule } from '../core/run-plan.ts';
import type { StepState } from '../core/step-state.ts';
import type { AgentChoice, Usage } from '../core/terms.ts';
import type { FilePatch } from '../git/patch.ts';
import type { Audit } from '../journal/audit.ts';
import type { TaskReport } from '../report/model.ts';
import type { RunView } from '../views/run-view.ts';
import type { Tally } from '../views/tally.ts';
import type { TaskView } from '../views/task-view.ts';

// What passes between the server and the browser. Both import this file, so it holds types alone.

export interface Snapshot {
  run: PageRun;
  tasks: PageTask[];
  attempts: PageAttempt[];
  log: LogLine[];
}

export interface PageRun
  extends Pick<RunView, 'title' | 'state' | 'reason' | 'next' | 'startedAt' | 'branch' | 'jobs' | 'usage' | 'budget'>,
    Pick<RunView, 'work' | 'resting' | 'weekly' | 'delivery' | 'pullRequest' | 'notices' | 'phase' | 'result'>,
    Pick<RunView, 'suggestedBudget'>,
    RunContext {
  id: string;
  project: string;
  tally: Tally;
  controlled: boolean;
  /** A stop has been asked for, and is still ending the attempts. */
  stopping: boolean;
  /** A resume would find something to do. */
  resumable: boolean;
  needs: PageNeed[];
  /** Those of a loop that has no stories. */
  steps: Pick<TaskView, 'title' | 'needs' | 'state' | 'cause' | 'usage'>[];
}

/** What is known of a run from outside its journal. */
export interface RunContext {
  /** The commands that steer would reach this run. */
  steerable: boolean;
  /** The id of the latest run, if that is another. */
  newer?: string;
  /** What the runs before it suggest that it takes. */
  estimate?: string;
  /** Their titles, by id. */
  epics: Record<string, string>;
}

/** One thing that waits for a person. */
export interface PageNeed extends Pick<TaskView, 'key' | 'step' | 'cause' | 'reason' | 'next'> {
  /** The reason was written to ask a person something. */
  asks: boolean;
  /** The lines of the reason that ask something, if it has more to say than those. */
  question?: string;
  /** The keys of the stories that wait for it. */
  holdsUp: string[];
  steering: Steering;
}

export interface PageTask
  extends Pick<TaskView, 'key' | 'kind' | 'title' | 'number' | 'epic' | 'needs' | 'state' | 'step' | 'cause'>,
    Pick<TaskView, 'reason' | 'commit' | 'delivered' | 'undone' | 'usage' | 'remarks' | 'phase' | 'builtOn'> {
  activity?: string;
  /** For one that waits, a few words on what for. */
  waitsFor?: string;
  /** A call with no label is named by its prompt. */
  titleQuotesPrompt?: boolean;
  steps: PageStep[];
  /** Where its work went when it was started over. */
  oldWork?: string;
  /** For as long as nothing of it waits for a person. */
  steering?: Steering;
}

/** What a person may ask of a task, or of one step or tool call of it. */
export interface Steering {
  target: Target;
  name: string;
  offers: Offer[];
  /** The steps that it may start from. */
  restarts: string[];
  /** What typed words are taken for. Undefined if nobody would read them. */
  takes?: 'answer' | 'guidance' | 'reason' | 'change' | 'more' | 'commit message' | 'wish';
}

export interface Target {
  task: string;
  step?: string;
  toolCall?: number;
  /** The id of the need that the person had before them. Empty if there was none. */
  seen?: string;
}

/** `mend` is a retry that has rejected work reworked. `rework` and `undo` are for a story that has landed. */
export type Offer = 'answer' | 'approve' | 'retry' | 'mend' | 'start over' | 'skip' | 'skip step' | 'rework' | 'undo';

export interface PageStep extends Pick<StepRule, 'id' | 'kind' | 'role'> {
  status: StepState['status'];
}

export interface PageAttempt {
  id: number;
  task: string;
  step: string;
  number: number;
  agent?: AgentChoice;
  /** The job that it ran in, from 0. Landings have a row of their own, as has a script, which only waits for its calls. */
  lane: number | 'landing' | 'script';
  /** On the run's own clock. */
  from: number;
  ms: number;
  /** One that `awaits resume` has no process, and no controller to judge it. */
  outcome: Outcome['kind'] | 'running' | 'awaits resume';
  usage?: Usage;
}

export interface LogLine {
  /** On the run's own clock. */
  at: number;
  text: string;
  phase: boolean;
}

/** What is loaded when someone opens an attempt. */
export interface AttemptDetail {
  checks: Audit['checks'];
  reason?: string;
  result?: string;
  prompt?: string;
  transcript?: string;
  tests?: string;
  change?: PageChange;
}

/** What is loaded when someone opens a task's report. */
export interface TaskDetail {
  report?: TaskReport;
  change?: PageChange;
}

/** Every file of a change. `gone`: there was one, and git no longer has it. */
export type PageChange = { id: string; files: PageFile[] } | 'gone';

export interface PageFile extends Omit<FilePatch, 'text'> {
  kind: 'code' | 'lockfile' | 'generated' | 'paperwork';
}

/** The items that differ from the version that a page has, by their place in its lists. */
export interface Patch {
  version: string;
  run: PageRun;
  tasks: [number, PageTask][];
  attempts: [number, PageAttempt][];
  log: [number, LogLine][];
}

/** What an exported file holds. */
export interface Exported {
  snapshot: Snapshot;
  /** What the server would give, by the path under the run. */
  resources: Record<string, AttemptDetail | TaskDetail | string>;
  withDetails: boolean;
  /** Epoch milliseconds. */
  at: number;
}
