import type { SessionRef } from './events.ts';
import type { Merge, StepRule } from './run-plan.ts';
import type { Evidence, Json, Remark } from './terms.ts';

/** What a step's next attempt has to do. `after` is the attempt that was cut off before a verdict. */
export type NextAttempt =
  | { kind: 'work'; after?: number }
  /** The agent of attempt `of` finished, so only the gate is left. */
  | { kind: 'judge'; of: number; after: number }
  /** A person did the work, so only the gate is left. */
  | { kind: 'judge by hand'; after?: number };

/**
 * What a parked step needs from a person, other than a retry. With `correction`, they have rejected the work and said why.
 */
export type Wanted = { kind: 'answer'; question: string } | { kind: 'commit message' | 'correction' };

/** Where a step stands. `asking` and `parked` both wait for a person. */
export type StepStatus =
  | { status: 'pending'; next: NextAttempt; notBefore?: number }
  | { status: 'running'; attempt: number }
  | { status: 'asking'; reason: string }
  | { status: 'parked'; reason: string; next: NextAttempt; wants?: Wanted }
  | { status: 'passed' }
  | { status: 'skipped'; byPerson?: boolean };

/** What is known of a step, wherever it stands. */
interface StepRecord {
  rule: StepRule;
  conditionHolds?: boolean;
  /** Its attempts since a person last had it start over, oldest first. */
  history: { id: number; judged: boolean }[];
  /** Attempts judged in all, and those that count against the limit in this round. */
  judged: number;
  used: number;
  opensRound: boolean;
  failure?: string;
  evidence?: Evidence;
  /** The repair that its failure calls for, if not its own. */
  repairBy?: string;
  merge?: Merge;
  /** The repair or triage step that must pass before this one's next attempt. */
  awaits?: string;
  session?: SessionRef & { agent: string };
  /** Triage chose this agent. */
  agent?: string;
  /** Attempts in a row that ended with no verdict, by cause. */
  setbacks: { transient: number; interrupted: number; limit: number };
  /** The work that it asks about is the same that a person has rejected, since the repair changed no code. */
  sameCode?: boolean;
  /** One of its attempts since it last passed has changed the code. */
  changedCode?: boolean;
  output?: Json;
  remarks: Remark[];
}

export type StepState = StepRecord & StepStatus;
export type StepIn<Status extends StepState['status']> = StepState & { status: Status };

const NO_STATUS_FIELDS = {
  next: undefined,
  notBefore: undefined,
  attempt: undefined,
  reason: undefined,
  wants: undefined,
  byPerson: undefined,
};

/** The only way in which a status changes, so that no field of the old one stays. */
export function moveTo(step: StepState, status: StepStatus): void {
  Object.assign(step, NO_STATUS_FIELDS, status);
}

export function nextAttemptOf(step: StepState): NextAttempt {
  return step.status === 'pending' || step.status === 'parked' ? step.next : { kind: 'work' };
}

export function lastAttempt({ history }: StepState): number | undefined {
  return history.at(-1)?.id;
}

export function lastJudgedAttempt({ history }: StepState): number | undefined {
  return history.findLast(({ judged }) => judged)?.id;
}

/** The step that repairs its last failure. There is none for a crash, or a fault in its own report. */
export function repairOf({ rule, evidence, repairBy }: StepState): string | undefined {
  return evidence?.forRepair === '' ? undefined : (repairBy ?? rule.repair);
}

/** Whether it parked without a repair of its last failure, because it had no attempt left for afterwards. */
export function missedItsRepair(step: StepState): boolean {
  return step.status === 'parked' && step.used >= step.rule.attempts && repairOf(step) !== undefined;
}

export function isOver(step: StepState): boolean {
  return step.status === 'passed' || step.status === 'skipped';
}

export function isSkippedByPerson(step: StepState): boolean {
  return step.status === 'skipped' && step.byPerson === true;
}

export function addRemarks(step: StepState, remarks: Remark[]): void {
  step.remarks = [...step.remarks, ...remarks.filter(({ text }) => !step.remarks.some((known) => known.text === text))];
}

export function noSetbacks(): StepState['setbacks'] {
  return { transient: 0, interrupted: 0, limit: 0 };
}
