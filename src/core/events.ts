import type { PullEvent } from './pull-terms.ts';
import type {
  Base,
  EpicText,
  Hold,
  Layer,
  Merge,
  Revision,
  RunPlan,
  Settings,
  StepRule,
  TaskPlan,
} from './run-plan.ts';
import type { AgentChoice, Evidence, Json, Remark, Usage, WeeklyUsage } from './terms.ts';

export type Outcome =
  /** With `unchecked`, the project's checks are left to run beside the review. */
  | { kind: 'passed'; output?: Json; remarks?: Remark[]; commit?: string; unchecked?: boolean }
  /**
   * With `merge`, a landing failed through other work that landed first, which is no fault of this task's.
   * With `unfinished`, it found that the story has more to do, which is for the review's repair and not its own.
   */
  | ({ kind: 'gate failed'; reason: string; merge?: Merge; unfinished?: boolean } & Evidence)
  /** With `fault`, something went wrong around the agent, which has asked nothing. `wants` is what an answer is taken for. */
  | { kind: 'blocked'; reason: string; fault?: boolean; wants?: 'commit message' }
  /** Only a crash before any work has a `signature`, which is the same for crashes that look alike. */
  | { kind: 'crashed'; reason: string; signature?: string }
  | { kind: 'timed out' | 'transient'; reason: string }
  /** With `unjudged`, the agent had finished, and only the gate was cut short. */
  | { kind: 'interrupted'; reason: string; unjudged?: boolean }
  /** With `modelOnly`, the agent's other models can still be used. */
  | { kind: 'usage limit'; reason: string; resetsAt?: number; modelOnly?: boolean }
  | { kind: 'environment'; reason: string; fix: string }
  /** A landing stood back for a task that is resolving a conflict in the same files. */
  | { kind: 'queued'; reason: string; behind: string }
  /** A review was cut short by a conflict with other work, by failing checks, or by remarks that it had not been shown. */
  | { kind: 'sent back'; reason: string; by: 'conflict' | 'checks' | 'remarks'; merge?: Merge; remarks?: Remark[] }
  /** The unlanded work that it was to be built on does not fit together. With `unjudged`, its agent had finished. */
  | { kind: 'no base'; reason: string; unjudged?: boolean };

/** An agent's conversation. `totals` belongs to the agent's adapter. */
export interface SessionRef {
  id: string;
  totals: Json;
}

export interface AttemptStart {
  id: number;
  task: string;
  step: string;
  /** One more than the attempts at this step that were judged. */
  number: number;
  agent?: AgentChoice;
  resume?: SessionRef;
  /** The attempt that was cut off before a verdict, and whose work this one goes on with. */
  continues?: number;
  /** The step's last attempt, however it ended. */
  previous?: number;
  /** It is the first attempt since the step got a new set of attempts, or the step starts afresh every time. */
  fresh: boolean;
  /** The earlier attempt whose agent did the work. This one only runs the gate on it. */
  judges?: number;
  /** A person did the work, and only the gate is left. */
  byHand?: boolean;
  /** The task is new or has been parked, so any work that it has is first rebased on the run's tip. */
  catchUp?: boolean;
  /** A story is beginning a step, so its work is first rebased on what has landed and on its needs. */
  moves?: boolean;
  /** The unlanded work that goes on the tip, if the task is new or catches up. */
  on?: Layer[];
  /** The stories in its base that will not land. Their code is removed from the worktree before the attempt. */
  sheds?: string[];
}

export interface AttemptEnd {
  id: number;
  outcome: Outcome;
  /** Less any time that the machine was asleep. */
  ms: number;
  usage?: Usage;
  weekly?: WeeklyUsage;
  session?: SessionRef;
  /** Where the task's work is, should it be set aside. */
  branch?: string;
  /** It left the code other than it found it. */
  changedCode?: boolean;
}

/** Why storyloop itself skipped a task. A call is dropped when its script, since edited, no longer makes it. */
export type SkipCode = 'call dropped' | 'not needed';

/** A call of a tool that an agent may make only once a person has approved it. */
export interface ToolCallAsked {
  attempt: number;
  /** The runner's name for it, within the attempt. */
  id: string;
  tool: string;
  input: Json;
}

/** A request that names a `step` is for that step alone. */
interface Target {
  task: string;
  step?: string;
}

/** What a person asks of a run. */
export type Request =
  | { type: 'paused' }
  | { type: 'stopped' }
  /** `edited`: the run's script has landed, has been edited since, and is to run again. */
  | { type: 'resumed'; settings?: Partial<Settings>; edited?: boolean }
  /** The story joins the run in front of the task `before`, or else last. Its plan has its text. */
  | { type: 'story-added'; plan: TaskPlan; before?: string; neededBy?: string[] }
  /** With `fresh`, its work is set aside and it starts over. `text` is taken as an answer would be. */
  | ({ type: 'retried'; from?: string; fresh?: boolean; text?: string } & Target)
  | ({ type: 'skipped'; reason: string; code?: SkipCode } & Target)
  | ({ type: 'answered'; text: string } & Target)
  | ({ type: 'approved'; toolCall?: number } & Target)
  | ({ type: 'rejected'; text: string; toolCall?: number } & Target)
  | ({ type: 'taken-over' } & Target)
  | ({ type: 'handed-back' } & Target);

export type Event =
  | { type: 'run-started'; plan: RunPlan }
  /** `rules` are its flow's, if the run did not begin with that flow. */
  | { type: 'task-added'; task: TaskPlan; rules?: StepRule[] }
  | { type: 'task-revised'; task: string; revision: Revision }
  | { type: 'epic-revised'; epic: EpicText }
  /** The work of a task that starts over is under `ref`, and what git ignores of it in `folder`, if it had any. */
  | { type: 'work-discarded'; task: string; ref?: string; folder?: string }
  /**
   * A task that had landed is open again. With `hold`, the user took its commit off their branch. Without, it had
   * landed on work that they took away and was not delivered, and it keeps its work.
   */
  | { type: 'withdrawn'; task: string; hold?: Hold }
  /** The user has put a withdrawn task back on their branch. */
  | { type: 'restored'; task: string; commit: string }
  | { type: 'condition-judged'; task: string; step: string; holds: boolean }
  | { type: 'approval-asked'; task: string; step: string; question: string }
  | ({ type: 'tool-call-asked'; task: string; step: string } & ToolCallAsked)
  /** The agent no longer waits for the answer. */
  | { type: 'tool-call-withdrawn'; task: string; step: string; toolCall: number }
  /** A step could not even be prepared, as when its template fails. */
  | { type: 'step-parked'; task: string; step: string; reason: string }
  | ({ type: 'attempt-started' } & AttemptStart)
  | ({ type: 'attempt-ended' } & AttemptEnd)
  /** With no controller up, the run's clock went on for this long after the attempt's process had ended. */
  | { type: 'attempt-idled'; attempt: number; ms: number }
  /** The attempt is now only waiting for the project's checks, so another can have its job. */
  | { type: 'job-freed'; attempt: number }
  /** The work that is being reviewed, as a commit that other stories can be built on. */
  | { type: 'work-offered'; attempt: number; snapshot: string }
  /** That work has passed the project's checks. */
  | { type: 'work-checked'; attempt: number; remarks?: Remark[] }
  | { type: 'base-moved'; task: string; base: Base }
  /** Landed commits have new ids: they were put on top of the user's own, or the user has rewritten them. */
  | { type: 'replayed'; commits: Record<string, string>; byUser?: boolean }
  | { type: 'delivered'; tasks: string[] }
  | { type: 'delivery-blocked'; reason: string; fix: string }
  | PullEvent
  | { type: 'noticed'; text: string; fix?: string }
  /** A script's `phase` or `log`. */
  | { type: 'logged'; task: string; text: string; phase?: boolean }
  /** A script's `setTimeout` has run out. */
  | { type: 'timer-fired'; timer: string }
  | { type: 'controller-ended' }
  /** `request` names the dropped file, so that a crash cannot apply it twice. */
  | (Request & { request?: string });

/** `at` is the wall clock in epoch milliseconds; `elapsed` is how long the run has been awake and controlled. */
export type Stamped = Event & { at: number; elapsed: number };
