import { groupBy } from '../../text/group-by.ts';
import { plain } from '../../text/plain.ts';
import type { Comment, Feedback, Inbox, UntrustedComment } from '../forge.ts';
import { openAuthors } from './authors.ts';
import { type Posted, readConversation, readReviews, readThreadComments } from './comments.ts';
import { listOfPull } from './graphql-list.ts';
import { answeredBy, feedbackId, findReplies, withoutMark } from './marks.ts';
import type { Api } from './repositories.ts';

/** A review in another state is unsent or dismissed. */
const VERDICTS: Record<string, Feedback['verdict']> = {
  APPROVED: 'approved',
  CHANGES_REQUESTED: 'changes-requested',
  COMMENTED: 'commented',
};

export async function readFeedback(api: Api, number: number): Promise<Inbox> {
  const authors = await openAuthors(api, number);
  const comments = await readActiveComments(api, number);
  const replies = await findReplies(comments, authors);
  const answered = answeredBy(replies);

  const inbox: Inbox = { waiting: [], untrusted: [] };
  for (const thread of groupBy(comments, (comment) => `${comment.kind} ${comment.thread}`).values()) {
    const requests: Posted[] = [];
    const earlier: Comment[] = [];
    const untrusted: UntrustedComment[] = [];
    for (const comment of thread) {
      const trust = replies.has(comment) ? 'trusted' : await authors.trustOf(comment);
      if (trust !== 'trusted') untrusted.push({ ...shown(comment), reason: trust });
      else if (replies.has(comment) || answered.has(feedbackId([comment]))) earlier.push(shown(comment));
      else requests.push(comment);
    }
    const [first] = requests;
    if (!first) {
      inbox.untrusted.push(...untrusted);
      continue;
    }
    const { kind, place, state = '' } = first;
    const id = feedbackId(requests);
    inbox.waiting.push({
      id,
      kind,
      place,
      verdict: VERDICTS[state],
      requests: requests.map(shown),
      earlier,
      untrusted,
    });
  }
  return inbox;
}

/** The comments that have been sent, say something, and have not been resolved or dismissed. */
async function readActiveComments(api: Api, number: number): Promise<Posted[]> {
  const inThreads = await readThreadComments(api, number);
  const reviews = await readReviews(api, number);
  const unsent = new Set(reviews.filter(({ state }) => state === 'PENDING').map(({ id }) => id));
  const resolved = inThreads.length > 0 ? await readResolved(api, number, inThreads) : new Set();
  return [
    ...inThreads.filter(({ thread, review }) => !resolved.has(thread) && !unsent.has(review ?? 0)),
    ...reviews.filter(({ state = '' }) => VERDICTS[state]),
    ...(await readConversation(api, number)),
  ].filter(({ text }) => text.trim() !== '');
}

async function readResolved(api: Api, number: number, comments: Posted[]): Promise<Set<number>> {
  type Thread = { isResolved: boolean; comments: { nodes: { id: string }[] } };
  const threads = await listOfPull<Thread>(
    api,
    number,
    'reviewThreads',
    'isResolved comments(first: 1) { nodes { id } }',
  );
  const firsts = new Set(threads.filter(({ isResolved }) => isResolved).map((thread) => thread.comments.nodes[0]?.id));
  return new Set(comments.filter(({ nodeId }) => firsts.has(nodeId)).map(({ thread }) => thread));
}

function shown({ author, url, text }: Posted): Comment {
  return { author, url, text: plain(withoutMark(text)) };
}
