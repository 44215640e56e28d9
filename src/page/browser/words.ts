import { runNumber } from '../../journal/run-number.ts';
import { capital, formatDollars } from '../../views/format.ts';
import type { Cost } from '../../views/ledger.ts';
import type { PageAttempt, PageNeed, PageRun, PageStep, PageTask } from '../model.ts';

/** Each has a colour and a shape of its own. */
export type Tone = PageTask['state'] | 'failed';

export const RUN_TONES: Record<PageRun['state'], Tone> = {
  running: 'running',
  done: 'done',
  skipped: 'skipped',
  paused: 'parked',
  'out of budget': 'parked',
  interrupted: 'parked',
  unfinished: 'parked',
};

export const OUTCOME_TONES: Record<PageAttempt['outcome'], Tone> = {
  running: 'running',
  passed: 'done',
  'gate failed': 'failed',
  crashed: 'failed',
  'timed out': 'failed',
  blocked: 'parked',
  environment: 'parked',
  'usage limit': 'waiting',
  transient: 'waiting',
  interrupted: 'waiting',
  queued: 'waiting',
  'sent back': 'waiting',
  'no base': 'waiting',
  'awaits resume': 'waiting',
};

/** A failed call is not shown as parked, because its script handles the failure and no person has to. */
export function toneOf(task: PageTask): Tone {
  return task.kind === 'call' && task.cause === 'failure' ? 'failed' : task.state;
}

/** Where a task stands, in a few words. */
export function standing(task: PageTask): string {
  const { step, cause } = task;
  switch (toneOf(task)) {
    case 'done':
      if (task.undone) return `Undone in run ${runNumber(task.undone.run)}`;
      if (task.remarks.some(({ kind }) => kind === 'unverified')) return 'Done, unverified';
      return task.commit && !task.delivered ? 'Landed, not delivered' : 'Done';
    case 'running':
      return step === 'land' ? 'Landing' : step && task.kind !== 'call' ? `Running ${step}` : 'Running';
    case 'parked':
      return cause === 'approval' ? 'Needs approval' : needStanding(task);
    case 'waiting':
      return `Waits for ${task.waitsFor}`;
    default:
      return capital(toneOf(task));
  }
}

export function mainSteps(task: PageTask): PageStep[] {
  return task.steps.filter(({ role }) => role === 'main');
}

export function builtOnText({ builtOn }: PageTask, tasks: PageTask[]): string {
  const names = builtOn.map((key) => tasks.find((task) => task.key === key)?.number ?? key);
  return names.length > 0 ? `built on ${names.join(', ')}` : '';
}

export function needStanding({ cause, step }: Pick<PageNeed, 'cause' | 'step'>): string {
  if (cause === 'tool call') return `A tool call of ${step} needs approval`;
  if (cause === 'approval') return `Needs approval at ${step}`;
  return step ? `Parked at ${step}` : 'Held';
}

/** For a narrow column. What nobody has reported is never shown as zero. */
export function dollarsOf(cost: Cost): string {
  if (cost.usd > 0) return `${cost.unknown ? '≥' : ''}${formatDollars(cost)}`;
  return cost.unknown ? 'unknown' : '–';
}

export function runName(id: string): string {
  return `Run ${runNumber(id)}`;
}

export function dateOf(epochMs: number): string {
  return new Date(epochMs).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
}
