import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { Request } from '../core/events.ts';
import { refusal } from '../core/requests.ts';
import { takeLock } from '../lock.ts';
import { UserError } from '../problem.ts';
import type { RunPaths } from './paths.ts';
import { isPersonThere } from './presence.ts';
import { readJournal } from './read.ts';
import { type Journal, openJournal } from './write.ts';

/**
 * Hands a person's request to the run: through a dropped file, which the controller takes if it is up,
 * and which is journaled here and now if it is down. Returns whether it is up.
 */
export function sendRequest(run: RunPaths, request: Request, reading = readJournal(run.journal)): boolean {
  const refused = refusal(reading.state, request);
  if (refused) throw new UserError({ message: refused, fix: 'storyloop status' });
  const wouldFree = request.type === 'retried' || request.type === 'answered' || request.type === 'skipped';
  if (wouldFree && isPersonThere(run, request.task)) {
    throw new UserError({
      message: `${request.task} is taken over in another terminal.`,
      fix: 'Leave that session first.',
    });
  }
  mkdirSync(run.inbox, { recursive: true });
  writeFileAtomic.sync(join(run.inbox, `${Date.now()}-${randomUUID()}.json`), JSON.stringify(request));
  const release = takeLock(run.writerLock);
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
