import type { CriterionVerdict } from '../bmad/story-verdicts.ts';
import type { Spending } from '../core/state.ts';
import type { Remark } from '../core/terms.ts';
import type { RunView } from '../views/run-view.ts';
import type { TaskView } from '../views/task-view.ts';

/** What a person reads after a run. This is the document of `report --json`. Its texts are raw: whoever shows them escapes them. */
export interface Report extends Pick<RunView, 'run' | 'title' | 'state' | 'branch' | 'startedAt' | 'usage'> {
  /** Such as `4 of 5 stories done, 1 parked · 3h 10m · $21.40`. */
  progress: string;
  /** The most urgent first. */
  needsYou: Need[];
  stories: TaskReport[];
  /** The work around the stories that has something to show: retrospectives, a loop's steps, a script. */
  tasks: TaskReport[];
  notices: RunView['notices'];
}

/** Something that will not happen unless a person sees to it. */
export interface Need {
  kind: 'run' | 'delivery' | 'parked' | 'rejected epic' | 'task for a person';
  /** The key of the task that it is about. */
  task?: string;
  headline: string;
  detail: string[];
  /** What to type or do. */
  next?: string;
}

export interface TaskReport
  extends Pick<
    TaskView,
    'key' | 'kind' | 'number' | 'title' | 'state' | 'reason' | 'commit' | 'delivered' | 'undone' | 'results'
  > {
  /** Markdown, as dev wrote it and the reviewer checked it. Empty if they did not. */
  built: string;
  howToTry: string;
  criteria: JudgedCriterion[];
  /** The serious findings of its reviews. `dispute` is the developer's reason for leaving one as it is. */
  findings: { text: string; mended: boolean; dispute?: string }[];
  /** What its agents settled on a person's behalf. */
  decisions: string[];
  /** What people told its agents. */
  guidance: string[];
  /** Null if its story file does not say. */
  dependencies: string[] | null;
  /** Null until it has landed. */
  checks: Checks | null;
  deferred: { text: string; forPerson: boolean }[];
  /** What the gates noticed, apart from what has a field of its own. */
  remarks: Remark[];
  /** Null if it has no work, or git no longer has it. */
  files: ChangedFile[] | null;
  usage: Spending;
  /** Its attempts, by step. */
  steps: (Spending & { step: string; attempts: number; agents: string[] })[];
}

export interface JudgedCriterion {
  criterion: string;
  /** Null if no reviewer gave one. */
  verdict: CriterionVerdict['verdict'] | null;
  evidence: string;
  /** The reviewer's words for the criterion, where they are not the story's. */
  judgedAs?: string;
}

/** What the project's checks showed of the commit. */
export interface Checks {
  /** Those that passed, as command lines. Null if checks passed and the run did not record which. */
  passed: string[] | null;
  /** Null where no test runner reported single tests. */
  tests: { passed: number; skipped: number } | null;
  /** What they did not cover, a sentence each. */
  gaps: string[];
}

export interface ChangedFile {
  /** From the top of the repository. */
  path: string;
  /** Lines. Null for a binary file. */
  added: number | null;
  removed: number | null;
  /** `paperwork` is the sprint's own: the board, story files and the like. A `manifest` declares dependencies. */
  kind: 'code' | 'manifest' | 'paperwork';
}

/** What is known of a task beside the journal. */
export interface TaskRecords {
  /** Its story file. */
  story?: string;
  /** The story as it was planned. */
  planned?: string;
  files?: ChangedFile[];
  checks?: Checks;
}
