import { lockRepository, lockRun } from '../controller/locks.ts';
import { discardOldWork } from '../controller/start-over.ts';
import type { Event, Request } from '../core/events.ts';
import { taskOf } from '../core/state.ts';
import { resolveCommit } from '../git/git.ts';
import { openRepository } from '../git/repository.ts';
import { readDefinition } from '../journal/definition.ts';
import { sendRequest } from '../journal/inbox.ts';
import type { RunPaths } from '../journal/paths.ts';
import { readJournal } from '../journal/read.ts';
import { openJournal } from '../journal/write.ts';
import { runRefs } from '../landing/refs.ts';
import { reopenRun } from '../launch/reopen.ts';
import { UserError } from '../problem.ts';
import { joined } from '../text/lists.ts';
import { plain, shellWord } from '../text/plain.ts';
import { followRun } from '../views/follow.ts';
import { oldWorkText } from '../views/narrate.ts';
import { refreshStateDocument } from '../views/state-document.ts';
import { print, printJson } from './output.ts';
import { NOT_GOING, runToAsk } from './steer.ts';
import { findTarget } from './target.ts';

type Discarded = Event & { type: 'work-discarded' };

/** `retry --fresh`. It returns once the old work is set aside, so that the command which it names works at once. */
export async function startOver(word: string, { from, json }: { from?: string; json?: boolean }): Promise<void> {
  const { run } = await runToAsk((state) => ({
    request: { type: 'retried', task: findTarget(state, word).task, fresh: true },
  }));
  const follower = followRun(run);
  const { task, step } = findTarget(follower.state, word);
  if (from !== undefined || step !== undefined)
    throw new UserError({
      message: '--fresh starts all the steps over, so it takes none.',
      fix: `storyloop retry ${shellWord(task)} --fresh`,
    });
  const request: Request = { type: 'retried', task, fresh: true };
  const controlled = await sendRequest(run, request);
  if (!controlled) await discardHere(run);

  let discarded: Discarded | undefined;
  const listen = (event: Event): void => {
    if (event.type === 'work-discarded' && event.task === task) discarded = event;
  };
  do await follower.advance(listen);
  while (!discarded && follower.isGoing() && taskOf(follower.state, task).end?.kind !== 'done');
  const { ref, folder } = (discarded as Discarded | undefined) ?? {};
  if (json) return printJson({ run: run.id, request, controlled, discarded: { ref, folder } });
  if (taskOf(follower.state, task).end?.kind === 'done' && !discarded)
    throw new UserError({ message: `${task} has landed already.`, fix: 'storyloop status' });
  const lines = [
    `${task} will start over.`,
    discarded
      ? oldWorkText(discarded)
      : 'Its agent may still be at work. The run will say where the old work is once that has ended.',
    !controlled && NOT_GOING,
  ];
  print(plain(joined('\n', ...lines)));
}

async function discardHere(run: RunPaths): Promise<void> {
  const repo = await openRepository(run.projectDir);
  const unlocks = [await lockRepository(repo), await lockRun(run)];
  const definition = readDefinition(run);
  const { workspace } = await reopenRun(repo, run, definition);
  const journal = openJournal(readJournal(run.journal));
  const tip = (await resolveCommit(repo.top, runRefs(run.id).landed)) ?? definition.start;
  await discardOldWork({ workspace, journal, currentTip: () => tip });
  journal.close();
  refreshStateDocument(run);
  for (const unlock of unlocks) unlock();
}
