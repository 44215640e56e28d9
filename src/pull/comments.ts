import { type PullTask, pullTasks, replyOf, unpushed } from '../core/pull-request.ts';
import type { RunState } from '../core/state.ts';
import type { Feedback, Forge, UntrustedComment } from '../forge/forge.ts';
import { unwrap } from '../forge/result.ts';
import type { Journal } from '../journal/write.ts';
import { noticeOnce } from '../journal/write.ts';
import { count, someOf } from '../text/lists.ts';
import { blockText } from '../text/markdown.ts';
import { oneLine } from '../text/plain.ts';
import type { PullContext } from './context.ts';
import { addPullTask, dropTasks } from './tasks.ts';

type Context = Pick<PullContext, 'journal' | 'loop'> & { forge: Forge };

/** Anyone may be able to comment, and all that goes into a prompt is paid for. */
const MOST_UNTRUSTED = { comments: 5, characters: 2000 };

/**
 * Makes a task of each thread that people with write permission have left unanswered. Returns false if one of them
 * has to wait for the reply to what was said in it before.
 */
export async function takeUpComments(context: Context, number: number): Promise<boolean> {
  const { journal, forge } = context;
  const { waiting, untrusted } = await unwrap(forge.readFeedback(number));
  const tasks = pullTasks(journal.state, 'comment');
  const asks = ({ plan }: PullTask<'comment'>, url: string): boolean =>
    plan.pull.requests.some((request) => request.url === url);
  const urls = waiting.flatMap(({ requests }) => requests.map(({ url }) => url));
  const withdrawn = tasks.filter((task) => !urls.some((url) => asks(task, url)));
  dropTasks(journal, withdrawn, 'Its comment has been resolved or deleted.');

  let tookAll = true;
  for (const feedback of waiting) {
    const isNew = feedback.requests.some(({ url }) => !tasks.some((task) => asks(task, url)));
    const isBusy = tasks.some(
      (task) => owesReply(journal.state, task) && feedback.requests.some(({ url }) => asks(task, url)),
    );
    if (isNew && isBusy) tookAll = false;
    else if (isNew) addCommentTask(context, feedback);
  }
  noteUntrusted(journal, untrusted);
  return tookAll;
}

function addCommentTask(context: Context, { id, place, requests, earlier, untrusted }: Feedback): void {
  const others = untrusted
    .slice(0, MOST_UNTRUSTED.comments)
    .map(({ author, url, text }) => ({ author, url, text: text.slice(0, MOST_UNTRUSTED.characters) }));
  addPullTask(context, {
    title: oneLine(`Comment by ${requests[0]?.author}${place ? ` on ${place.path}` : ''}`),
    pull: { kind: 'comment', id, place, requests, earlier, untrusted: others },
  });
}

function noteUntrusted(journal: Journal, comments: UntrustedComment[]): void {
  const people = comments.filter(({ reason }) => reason !== 'bot');
  if (people.length === 0) return;
  const authors = someOf([...new Set(people.map(({ author }) => author))], 4);
  const why = people.some(({ reason }) => reason === 'unconfirmed') ? 'could not be confirmed' : 'is lacking';
  noticeOnce(journal, `Not taken up, as write permission ${why}: ${count(people.length, 'comment')} by ${authors}.`);
}

function owesReply({ pull }: RunState, { plan, end }: PullTask<'comment'>): boolean {
  return end?.kind !== 'skipped' && !pull.replied.includes(plan.key);
}

/** Replies for each task that is done, once its commit is pushed. The forge sees to it that no reply is posted twice. */
export async function sendReplies({ journal, forge }: Context, number: number): Promise<void> {
  const { state } = journal;
  for (const task of pullTasks(state, 'comment')) {
    if (!task.end || !owesReply(state, task) || unpushed(state).includes(task)) continue;
    const verdict = task.commit ? `Changed in ${task.commit}.` : `No change, as of ${state.pull.pushed?.commit}.`;
    await unwrap(forge.reply(number, task.plan.pull.id, `${verdict}\n\n${blockText(replyOf(state, task))}`.trim()));
    journal.append({ type: 'replied', task: task.plan.key });
  }
}
