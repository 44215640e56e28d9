import { closeSync, fdatasyncSync, ftruncateSync, openSync, writeFileSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import type { Event, Stamped } from '../core/events.ts';
import { apply } from '../core/fold.ts';
import type { RunPlan } from '../core/graph.ts';
import type { RunState } from '../core/state.ts';
import { encodeLine, FORMAT } from './format.ts';
import { type Listener, type Reading, readOn } from './read.ts';

export interface Journal {
  state: RunState;
  /** Returns once the events are on disk and in the state. If it throws, neither has changed. */
  append(...events: Event[]): void;
  listen(listener: Listener): void;
  close(): void;
}

/** For what is found again and again, and is news only once. */
export function noticeOnce(journal: Journal, text: string, fix?: string): void {
  if (!journal.state.notices.some((notice) => notice.text === text)) journal.append({ type: 'noticed', text, fix });
}

export function createJournal(file: string, plan: RunPlan): void {
  const line = encodeLine({ format: FORMAT, seq: 1, at: Date.now(), elapsed: 0, type: 'run-started', plan });
  writeFileAtomic.sync(file, line, { mode: 0o600 });
}

/** The caller holds the run's writer lock, and may have read the journal before it did. `awakeMs` is how long this writer has been at work. */
export function openJournal(reading: Reading, awakeMs: () => number = () => 0): Journal {
  readOn(reading);
  const { state, file } = reading;
  const elapsedBefore = state.elapsed;
  const fd = openSync(file, 'a');
  const listeners: Listener[] = [];
  ftruncateSync(fd, reading.bytes);

  function write(events: Stamped[]): void {
    const text = events.map((event, index) => encodeLine({ seq: reading.lines + index + 1, ...event })).join('');
    try {
      writeFileSync(fd, text);
      fdatasyncSync(fd);
    } catch (error) {
      // Half a line would be damage in the middle once another followed it.
      ftruncateSync(fd, reading.bytes);
      throw error;
    }
    reading.lines += events.length;
    reading.bytes += Buffer.byteLength(text);
  }

  return {
    state,
    append(...events): void {
      if (events.length === 0) return;
      const stamp = { at: Date.now(), elapsed: Math.round(elapsedBefore + awakeMs()) };
      // Through JSON, so that this state is exactly what a later reading will fold.
      const stamped: Stamped[] = JSON.parse(JSON.stringify(events.map((event) => ({ ...stamp, ...event }))));
      write(stamped);
      for (const event of stamped) {
        apply(state, event);
        for (const listener of listeners) listener(event, state);
      }
    },
    listen: (listener) => void listeners.push(listener),
    close: () => closeSync(fd),
  };
}
