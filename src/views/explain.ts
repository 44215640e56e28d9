import { builtOn } from '../core/ahead.ts';
import { INFER } from '../core/inferred-needs.ts';
import { steeringName } from '../core/names.ts';
import type { Standing } from '../core/standing.ts';
import type { RunState, Task } from '../core/state.ts';
import { someOf } from '../text/lists.ts';
import { clip, shellWord } from '../text/plain.ts';
import { formatCap, formatClock } from './format.ts';
import { describeToolCall } from './tool-call.ts';

export interface Explanation {
  /** Why it is not moving; empty while it runs and once it is done. The first line stands by itself. */
  reason: string;
  /** The command that moves it on, where a person is needed. */
  next?: string;
}

const MOST_NEEDS_NAMED = 4;
const APPROVAL_LEAD = 'Waits for approval: ';

export function explain(state: RunState, task: Task, standing: Standing): Explanation {
  const key = shellWord(nameToSteer(state, task, standing));
  if (standing.state === 'skipped') return { reason: standing.reason };
  if (!('cause' in standing)) return { reason: '' };
  switch (standing.cause) {
    case 'failure':
      // A resume runs the script again, as it has been edited.
      if (task === state.script) return { reason: standing.reason, next: 'storyloop resume' };
      return {
        reason: standing.reason,
        next: askedForHelp(task, standing.step) ? `storyloop answer ${key} "…"` : `storyloop retry ${key}`,
      };
    case 'approval':
      return { reason: APPROVAL_LEAD + standing.reason, next: `storyloop approve ${key}` };
    case 'tool call':
      return { reason: APPROVAL_LEAD + describeToolCall(standing.call), next: `storyloop approve ${key}` };
    case 'hold':
      return { reason: standing.reason, next: standing.fix };
    case 'story budget': {
      const cap = formatCap(standing.cap, state.plan.storyBudget[standing.cap] ?? 0);
      return { reason: `It has used the story budget of ${cap}.`, next: `storyloop retry ${key}` };
    }
    case 'lost base':
      return {
        reason: `It is built on ${someOf(standing.stories, MOST_NEEDS_NAMED)}, which this run will not land before it. Its work is kept, and a retry has it go on without that code.`,
        next: `storyloop retry ${key}`,
      };
    case 'needs':
      return { reason: waitsFor(state, task, standing.needs) };
    case 'landing':
      return { reason: `Lands after ${standing.behind}, which is resolving a conflict in the same files.` };
    case 'usage limit':
      return { reason: `Waits for the usage limit of ${standing.agent} to reset at ${clockTime(standing.until)}.` };
    case 'weekly budget':
      return {
        reason: `Is not started, as ${standing.agent} has used ${state.settings.budget.weekly}% or more of its week.`,
      };
    case 'back-off':
      return { reason: `Tries again at ${clockTime(standing.until)}, after an error of the model's service.` };
    case 'takeover':
      return {
        reason: 'A person has taken it over. It goes on when they leave that session.',
        next: `storyloop takeover ${key}`,
      };
    case 'halt':
      return { reason: 'Waits for the run to be resumed.' };
    case 'job':
      return { reason: standing.step === 'land' ? 'Waits for its turn to land.' : 'Waits for a free job.' };
  }
}

/** The reason for use under a headline that already says that an approval is awaited. */
export function bareReason({ reason }: Explanation): string {
  return reason.startsWith(APPROVAL_LEAD) ? reason.slice(APPROVAL_LEAD.length) : reason;
}

function waitsFor(state: RunState, task: Task, needs: string[]): string {
  if (needs.some((need) => state.tasks.get(need)?.plan.flow === INFER)) return 'Waits for its needs to be inferred.';
  const waits = `Waits for ${someOf(needs, MOST_NEEDS_NAMED)}`;
  return builtOn(state, task).length > 0 ? `${waits}, which it is built on.` : `${waits}.`;
}

/** A tool call has its number in its name, so that an answer can never reach a later call than the one that was read. */
export function nameToSteer(state: RunState, task: Task, standing: Standing): string {
  const name = steeringName(state, task, standing.step);
  return 'call' in standing ? `${name}:${standing.call.number}` : name;
}

/** The line of a reason that says most: a reviewer's finding where there is one, else the first. */
export function gist(reason: string): string {
  const finding = /\[Review\](?: ?\[\w{1,20}\])?(.+)/.exec(reason)?.[1];
  return clip(finding ?? reason.trimStart().split('\n', 1)[0] ?? '', 300);
}

/** The step is parked with a question. */
export function askedForHelp(task: Task, id: string | null | undefined): boolean {
  const step = task.steps.get(id ?? '');
  const kind = step?.status === 'parked' && step.wants?.kind;
  return kind === 'answer' || kind === 'commit message';
}

export function clockTime(epochMs: number): string {
  const time = new Date(epochMs);
  const day = time.toDateString() === new Date().toDateString() ? '' : ` on ${time.toDateString()}`;
  return `${formatClock(epochMs)}${day}`;
}
