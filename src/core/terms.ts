export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

export type Complexity = 'low' | 'medium' | 'high';

export interface AgentChoice {
  name: string;
  model?: string;
  effort?: string;
}

/** A route applies when each condition that it has holds; within a condition, any listed value will do. */
export interface Route {
  step?: string[];
  /** Full keys, or numbers such as `2.3`. */
  story?: string[];
  /** Epic ids, such as `2`. */
  epic?: string[];
  complexity?: Complexity[];
  /** Inclusive; no `to` means every later attempt. */
  attempt?: { from: number; to?: number };
  /** The first is preferred, and the rest are fallbacks. */
  use: AgentChoice[];
}

export interface Usage {
  usd: number;
  /** Input, cached input and output together. */
  tokens: number;
  /** The dollars were worked out from tokens and a price, as the CLI did not report them. */
  estimated?: boolean;
}

/** What a run or a story can use up. */
export type Cap = 'usd' | 'tokens' | 'ms';

export interface Budget extends Partial<Record<Cap, number>> {
  /** No new story starts on an agent that has used this percentage of its weekly allowance. */
  weekly?: number;
}

/** How much of a subscription's weekly allowance is used, by this run and by everything else. */
export interface WeeklyUsage {
  percent: number;
  /** Epoch milliseconds. */
  resetsAt?: number;
}

/** What a task's agents are told on top of their prompts. */
export interface Guidance {
  /** An `answer` frees a parked step, `advice` comes unasked, and a `hint` is triage's. */
  kind: 'answer' | 'advice' | 'rejection' | 'hint';
  text: string;
  /** What an answer is the answer to. */
  question?: string;
  /** An agent has started work since it was given. */
  seen?: boolean;
}

/** What a person should know about work that passed. The reviewer and the closing summary are shown these. */
export interface Remark {
  kind:
    | 'deferred task'
    | 'deferred finding'
    | 'unverified'
    | 'tests altered'
    | 'checks changed'
    | 'known failures'
    | 'flaky'
    | 'left out'
    | 'no code'
    | 'criteria altered'
    | 'verdicts missing'
    | 'documents'
    | 'decision'
    | 'unread guidance'
    | 'verdict'
    | 'action item';
  text: string;
}

/** The part of a budget that an agent's usage is held to. */
export type Allowance = Pick<Budget, 'usd' | 'tokens'>;

/** Other texts for a failure than its reason, for the agents that are told of it. */
export interface Evidence {
  /** For the step's repair. Empty if there is nothing to repair. */
  forRepair?: string;
  /** For the next attempt of a step that has a repair. Empty if that repair settles the matter. */
  afterRepair?: string;
}
