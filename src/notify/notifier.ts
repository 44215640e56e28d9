import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Notifier } from '../config/config.ts';
import type { RunPaths } from '../journal/paths.ts';
import type { OpenWatcher } from '../views/watcher.ts';
import { send } from './channels.ts';
import { compose } from './message.ts';
import { type News, trackNews } from './news.ts';

/** The most that notifiers can hold up the end of a run. */
const PATIENCE_AT_END_MS = 4000;
/** A longer backlog is sent as one message. */
const MOST_WAITING = 3;

interface Outbox {
  add(news: News): void;
  /** Resolves once all is sent or given up, with the last failure. */
  drained(): Promise<string | undefined>;
}

export function notifier(notifiers: Notifier[]): OpenWatcher {
  return (source) => {
    if (notifiers.length === 0) return {};
    const tracker = trackNews(source);
    const giveUp = new AbortController();
    const outboxes = notifiers.map((to, index) => openOutbox(source.run, to, index, giveUp.signal));
    const tell = (items: News[]): void => {
      for (const news of items) for (const outbox of outboxes) outbox.add(news);
    };
    return {
      event: (event) => tell(tracker.on(event)),
      async close(): Promise<void> {
        tell(tracker.atEnd());
        const timer = setTimeout(() => giveUp.abort(), PATIENCE_AT_END_MS);
        const failures = await Promise.all(outboxes.map((outbox) => outbox.drained()));
        clearTimeout(timer);
        for (const failure of failures) if (failure) process.stderr.write(`Note: ${failure}\n`);
      },
    };
  };
}

/** Each notifier has its own queue, so that one which hangs holds up no other. */
function openOutbox(run: RunPaths, to: Notifier, index: number, giveUp: AbortSignal): Outbox {
  const waiting: News[] = [];
  let sending = Promise.resolve();
  let failure: string | undefined;

  async function sendNext(): Promise<void> {
    const batch = waiting.splice(0, waiting.length > MOST_WAITING ? waiting.length : 1);
    const latest = batch.pop();
    if (!latest) return;
    try {
      await send(to, compose(run, latest, batch), run.projectDir, giveUp);
    } catch (error) {
      failure = `notifier ${index + 1} (${to.kind}) failed: ${(error as Error).message}`;
      await appendFile(join(run.dir, 'notify.log'), `${new Date().toISOString()} ${failure}\n`).catch(() => {});
    }
  }

  return {
    add(news): void {
      waiting.push(news);
      sending = sending.then(sendNext);
    },
    drained: () => sending.then(() => failure),
  };
}
