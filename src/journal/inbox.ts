import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import writeFileAtomic from 'write-file-atomic';
import { storyKeyOf } from '../core/changes.ts';
import type { Request } from '../core/events.ts';
import { refusal } from '../core/refusals.ts';
import type { RunState } from '../core/state.ts';
import { takeLock } from '../lock.ts';
import { UserError } from '../problem.ts';
import { shellWord } from '../text/plain.ts';
import { checkControllerKnows } from './older-controller.ts';
import type { RunPaths } from './paths.ts';
import { isPersonThere } from './presence.ts';
import { readJournal } from './read.ts';
import { type Journal, openJournal } from './write.ts';

/** A controller that has neither taken a request nor ended by then is at work on something long, and takes it after. */
const BUSY_AFTER_MS = 8000;

/**
 * Hands a person's request to the run: through a dropped file, which the controller takes if it is up,
 * and which is journaled here and now if it is down. Returns whether it is up.
 */
export async function sendRequest(
  run: RunPaths,
  request: Request,
  reading = readJournal(run.journal),
): Promise<boolean> {
  const refused = refusal(reading.state, request);
  if (refused)
    throw new UserError({ message: refused, fix: afterLanding(reading.state, request) ?? 'storyloop status' });
  const wouldFree = request.type === 'retried' || request.type === 'answered' || request.type === 'skipped';
  if (wouldFree && isPersonThere(run, request.task)) {
    throw new UserError({
      message: `${request.task} is taken over in another terminal.`,
      fix: 'Leave that session first.',
    });
  }
  checkControllerKnows(run, reading.format, request);
  mkdirSync(run.inbox, { recursive: true });
  const file = join(run.inbox, `${Date.now()}-${randomUUID()}.json`);
  writeFileAtomic.sync(file, JSON.stringify(request));
  const release = await lockUnlessTaken(run, file);
  if (!release) return true;
  const journal = openJournal(reading);
  try {
    takeRequests(run, journal);
  } finally {
    journal.close();
    release();
  }
  return false;
}

/** What a person can do instead, if the request is about a story that has landed. */
export function afterLanding({ tasks }: RunState, request: Request): string | undefined {
  const task = 'task' in request ? tasks.get(request.task) : undefined;
  if (task?.plan.kind !== 'story' || task.end?.kind !== 'done') return undefined;
  const story = shellWord(storyKeyOf(task.plan));
  return `To change it: storyloop rework ${story} "…"\n       To take it back: storyloop undo ${story}`;
}

/** A controller that is ending holds the lock a little longer, and will not look at the file. */
async function lockUnlessTaken(run: RunPaths, file: string): Promise<(() => void) | undefined> {
  for (const start = performance.now(); performance.now() - start < BUSY_AFTER_MS; await sleep(5)) {
    const isTaken = !existsSync(file);
    const release = takeLock(run.writerLock);
    if (release || isTaken) return release;
  }
  return undefined;
}

/** Moves the dropped requests into the journal, oldest first. */
export function takeRequests(run: RunPaths, journal: Journal): void {
  for (const name of readdirSync(run.inbox).sort()) {
    if (!name.endsWith('.json')) continue;
    const file = join(run.inbox, name);
    if (!journal.state.requests.has(name)) {
      const request: Request = JSON.parse(readFileSync(file, 'utf8'));
      const refused = refusal(journal.state, request);
      journal.append(
        refused ? { type: 'noticed', text: `A request came too late: ${refused}` } : { ...request, request: name },
      );
    }
    rmSync(file);
  }
}
