import { unpushed } from '../core/pull-request.ts';
import type { PullFacts } from '../core/pull-terms.ts';
import { isWorkDone } from '../core/standing.ts';
import type { Forge, PullRequest, PullText } from '../forge/forge.ts';
import { unwrap } from '../forge/result.ts';
import { pushDelivered } from './branch.ts';
import { followCi } from './ci.ts';
import { sendReplies, takeUpComments } from './comments.ts';
import { blocked, IDLE, type Next, type PullContext } from './context.ts';
import { afterEnd, noteFacts } from './facts.ts';

/** What this controller has yet to do. A round clears what it has done. */
export interface Owed {
  /** The run has moved since the body was last sent. */
  body: boolean;
  /** A person has resumed the run since the comments were last read. */
  comments: boolean;
}

export interface Round extends PullContext {
  owed: Owed;
  /** The wait for CI has lasted as long as it may. */
  isOverdue: boolean;
  writeText(): Promise<PullText>;
}

type GitHubRound = Round & { forge: Forge };

/**
 * Compares the remote with the run, and does what is lacking. It keeps no state of its own, so after a failure or a
 * kill the next round simply finds less to do. A failure of the forge or the network is thrown, as a ForgeError.
 */
export async function doRound(round: Round): Promise<Next> {
  const { journal, forge, branch, settings } = round;
  const { state } = journal;
  if (branch === settings.base)
    return blocked(`${branch} is the base, to which storyloop never pushes.`, 'storyloop pr --branch NAME');
  if (!state.pull.pushed && !unpushed(state).some(({ delivered }) => delivered)) return { kind: 'good' };
  if (forge) return roundOnGitHub({ ...round, forge });
  const held = await pushDelivered(round, undefined);
  await round.writeText();
  return held ?? { kind: 'good' };
}

async function roundOnGitHub(round: GitHubRound): Promise<Next> {
  const { journal, forge, tip, owed } = round;
  const { state } = journal;
  // This is read before any push, since a push would bring back the deleted branch of a merged pull request.
  const before = state.pull.pushed && (await findOrOpen(round));
  const ended = await afterEnd(journal, tip.repo.top);
  if (ended) return ended;
  const held = await pushDelivered(round, before?.head);
  const commit = state.pull.pushed?.commit;
  if (commit === undefined) return held ?? IDLE;
  const pull = noteFacts(journal, before ?? (await findOrOpen(round)));

  await sendReplies(round, pull.number);
  if (owed.comments && (await takeUpComments(round, pull.number))) owed.comments = false;
  if (owed.body) await unwrap(forge.updatePull(pull.number, await round.writeText()));
  owed.body = false;
  return held ?? leaveDraft(round, pull, await followCi(round, pull, commit, round.isOverdue));
}

async function findOrOpen({ journal, forge, branch, settings, writeText }: GitHubRound): Promise<PullRequest> {
  const { facts } = journal.state.pull;
  const pull = await unwrap(
    facts
      ? forge.readPull(facts.number)
      : forge.ensurePull({ ...(await writeText()), branch, base: settings.base, draft: true }),
  );
  noteFacts(journal, pull);
  return pull;
}

/** Some workflows start only once a pull request is no draft, so CI is awaited again after that. */
async function leaveDraft({ journal, forge, settings }: GitHubRound, pull: PullFacts, next: Next): Promise<Next> {
  const { state } = journal;
  const { ci, since } = state.pull;
  const lacksOnlyRequired =
    ci?.state === 'pending' &&
    ci.missing.length > 0 &&
    ci.checks.every((check) => check.state !== 'pending') &&
    Date.now() > since + settings.graceMs;
  if (pull.state !== 'draft' || !isWorkDone(state) || !(next.kind === 'good' || lacksOnlyRequired)) return next;
  noteFacts(journal, await unwrap(forge.setDraft(pull.number, false)));
  return { kind: 'wait', on: 'the checks that start once it is no draft' };
}
