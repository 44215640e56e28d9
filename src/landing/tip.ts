import type { LimitFunction } from 'p-limit';
import pLimit from 'p-limit';
import { git, splitNul } from '../git/git.ts';
import type { Repository } from '../git/repository.ts';
import { headCommit, listRefs, updateRefs } from '../git/repository.ts';
import { readTrailers } from './message.ts';
import { runRefs } from './refs.ts';
/** The run's line of commits. */
export interface Tip {
  repo: Repository;
  run: string;
  /** The last commit that has landed. */
  landed: string;
  /** The destination's tip when the two were last in step. */
  delivered: string;
  /** Whatever moves the tip or delivers it takes its turn here. */
  queue: LimitFunction;
}

/** `owed` are the commits that the journal has as landed and not delivered, and `pushed` is the last that it has as pushed. */
export async function openTip(repo: Repository, run: string, owed: string[], pushed?: string): Promise<Tip> {
  const names = runRefs(run);
  const refs = await listRefs(repo, names.landed, names.delivered);
  const [landed, delivered] = [refs.get(names.landed), refs.get(names.delivered)];
  if (landed && delivered) return { repo, run, landed, delivered, queue: pLimit(1) };

  // The refs are deleted once a run is complete, and a new clone does not have them.
  const head = pushed ?? (await headCommit(repo));
  const tip: Tip = { repo, run, landed: head, delivered: head, queue: pLimit(1) };
  if (owed.length === 0) await moveTip(tip, head, head);
  else {
    const oldest = await git(repo.top, ['merge-base', '--octopus', ...owed]);
    const newest = await git(repo.top, ['merge-base', '--independent', ...owed]);
    await moveTip(tip, newest, await git(repo.top, ['rev-parse', `${oldest}^`]));
  }
  return tip;
}

export async function moveTip(tip: Tip, landed: string, delivered: string): Promise<void> {
  const names = runRefs(tip.run);
  await updateRefs(tip.repo, { [names.landed]: landed, [names.delivered]: delivered });
  Object.assign(tip, { landed, delivered });
}

/** Makes a commit on the tip the new tip. The caller has its turn in the queue. */
export async function advance(tip: Tip, commit: string): Promise<void> {
  await git(tip.repo.top, ['update-ref', runRefs(tip.run).landed, commit, tip.landed]);
  tip.landed = commit;
}

/** The commit since `start` that has this task's trailer. */
export async function findLanded({ repo, run, landed }: Tip, start: string, key: string): Promise<string | undefined> {
  const log = ['log', '--no-show-signature', '-z', '--format=%H%n%(trailers:key=Storyloop-Id)', landed, `^${start}`];
  return splitNul(await git(repo.top, log))
    .find((record) => readTrailers(record).some((named) => named.run === run && named.key === key))
    ?.split('\n')[0];
}
