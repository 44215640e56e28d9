import * as z from 'zod/mini';
import { storyKeyOf } from '../core/changes.ts';
import { correctionBefore } from '../core/correction.ts';
import type { Request } from '../core/events.ts';
import { type RunState, stepsWith, taskOf } from '../core/state.ts';
import { sendRequest } from '../journal/inbox.ts';
import { refuseUnfitRequest } from '../launch/refuse-request.ts';
import { UserError } from '../problem.ts';
import { joined } from '../text/lists.ts';
import { whatComesOfAnswer } from '../views/answer.ts';
import { refreshStateDocument } from '../views/state-document.ts';
import { resume, rework, stop, undo } from './commands.ts';
import type { CurrentRun } from './feed.ts';
import type { Snapshot, Target } from './model.ts';

const text = z.string().check(z.trim());
const words = text.check(z.minLength(1));
const target = { task: z.string(), step: z.optional(z.string()), seen: z.optional(z.string()) };
const toolCall = z.optional(z.int());
const ACTION = z.discriminatedUnion('type', [
  z.object({ type: z.literal('paused') }),
  z.object({ type: z.literal('stopped') }),
  z.object({ type: z.literal('resumed'), budget: z.optional(text) }),
  z.object({ type: z.literal('answered'), ...target, text: words }),
  z.object({ type: z.literal('approved'), ...target, toolCall }),
  z.object({ type: z.literal('rejected'), ...target, toolCall, text }),
  z.object({
    type: z.literal('retried'),
    ...target,
    from: z.optional(z.string()),
    fresh: z.optional(z.boolean()),
    text: z.optional(words),
  }),
  z.object({ type: z.literal('skipped'), ...target }),
  z.object({ type: z.literal('rework'), task: z.string(), text: words }),
  z.object({ type: z.literal('undo'), task: z.string(), dependents: z.optional(z.enum(['with-dependents', 'alone'])) }),
]);

export type Action = z.infer<typeof ACTION>;

/** Does what a person asked for on the page, and says what comes of it. */
export async function act(current: CurrentRun, body: unknown): Promise<string> {
  const { paths, state, snapshot } = current;
  const { data: action } = ACTION.safeParse(body);
  if (!action) throw new UserError({ message: 'That is not something a run can be asked.', fix: 'Reload the page.' });
  // These are about a story on the branch, whichever run has landed it.
  if (action.type === 'rework') return rework(paths, storyOf(state, action.task), action.text);
  if (action.type === 'undo') return undo(paths, storyOf(state, action.task), action.dependents);
  if (!snapshot.run.steerable)
    throw new UserError({ message: 'Only the latest run can be steered.', fix: 'Open it from the top of the page.' });
  if (action.type === 'stopped') return stop(paths);
  if (action.type === 'resumed') return resume(current, action.budget);
  if (action.type === 'paused') {
    await sendRequest(paths, action);
    return 'Running attempts will finish, and no more will start.';
  }
  checkSeen(snapshot, action);
  const { seen: _, ...asked } = action;
  const request = asked.type === 'skipped' ? { ...asked, reason: 'You skipped it.' } : asked;
  await refuseUnfitRequest(paths, state.tasks, request);
  // The state moves on as soon as the request is taken.
  const said = state.tasks.has(action.task) ? whatComesOfIt(state, request) : '';
  const controlled = await sendRequest(paths, request);
  if (!controlled) refreshStateDocument(paths);
  const waits = (!controlled || state.halt) && request.type !== 'rejected';
  return joined(' ', said, waits && 'Nothing runs until you resume.');
}

function storyOf({ tasks }: RunState, key: string): string {
  return storyKeyOf(tasks.get(key)?.plan ?? { key });
}

/** The run may have moved on since the page was drawn, and a verdict must not reach a question that nobody has read. */
function checkSeen({ run }: Snapshot, { task, seen }: Target): void {
  const open = run.needs.filter(({ key }) => key === task).map(({ steering }) => steering.target.seen);
  if (seen === undefined || open.includes(seen) || (seen === '' && open.length === 0)) return;
  throw new UserError({ message: `${task} has moved on, so nothing was done.`, fix: 'Look at it again.' });
}

function whatComesOfIt(state: RunState, request: Extract<Request, { task: string }>): string {
  const { task: key, step } = request;
  const task = taskOf(state, key);
  const name = 'toolCall' in request && request.toolCall ? `The call of ${key}` : (step ?? key);
  switch (request.type) {
    case 'answered':
      return whatComesOfAnswer(task, step === undefined ? undefined : { step, name });
    case 'rejected': {
      const at = step ?? stepsWith(task, 'asking')[0]?.rule.id ?? '';
      if (request.toolCall) return `${name} is rejected.`;
      const mends = request.text && correctionBefore(task, at);
      return joined(' ', `${name} is rejected, and parked.`, mends && 'Rework has an agent act on your reason.');
    }
    case 'retried': {
      const how = request.fresh ? 'start over' : joined(', from ', 'be tried again', request.from);
      return `${name} will ${how}${request.text ? ', with your words' : ''}.`;
    }
    default:
      return `${name} is ${request.type}.`;
  }
}
