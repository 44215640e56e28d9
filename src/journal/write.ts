import { closeSync, fdatasyncSync, ftruncateSync, openSync, writeFileSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import type { Event, Stamped } from '../core/events.ts';
import { apply } from '../core/fold.ts';
import type { RunPlan } from '../core/run-plan.ts';
import type { RunState } from '../core/state.ts';
import { mask, maskedJson } from '../secrets/secrets.ts';
import { encodeLine, FORMAT } from './format.ts';
import { type Listener, type Reading, readOn } from './read.ts';

/** The fields of an event or an outcome that hold free text. The others name things, and must stay as they are. */
const TEXT_FIELDS = ['reason', 'fix', 'text', 'question', 'output', 'remarks'];

export interface Journal {
  state: RunState;
  /** These are masked in the texts of every event. */
  secrets: string[];
  /** Returns once the events are on disk and in the state. If it throws, neither has changed. */
  append(...events: Event[]): void;
  listen(listener: Listener): void;
  close(): void;
}

/** For what is found again and again, and is news only once. */
export function noticeOnce(journal: Journal, text: string, fix?: string): void {
  const stored = mask(text, journal.secrets);
  if (!journal.state.notices.some((notice) => notice.text === stored)) journal.append({ type: 'noticed', text, fix });
}

export function createJournal(file: string, plan: RunPlan): void {
  const line = encodeLine({ format: FORMAT, seq: 1, at: Date.now(), elapsed: 0, type: 'run-started', plan });
  writeFileAtomic.sync(file, line, { mode: 0o600 });
}

/** The caller holds the run's writer lock, and may have read the journal before it did. `awakeMs` is how long this writer has been at work. */
export function openJournal(reading: Reading, awakeMs: () => number = () => 0, secrets: string[] = []): Journal {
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
    secrets,
    append(...events): void {
      if (events.length === 0) return;
      const stamp = { at: Date.now(), elapsed: Math.round(elapsedBefore + awakeMs()) };
      // Through JSON, so that this state is exactly what a later reading will fold.
      const stamped: Stamped[] = JSON.parse(
        JSON.stringify(events.map((event) => ({ ...stamp, ...masked(event, secrets) }))),
      );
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

/** What a person has typed is kept as it is, since an agent is to get it. The command that took it refuses the secrets that it knows. */
function masked(event: Event, secrets: string[]): Event {
  if ('request' in event) return event;
  const inTexts = <Fields extends object>(fields: Fields): Fields => {
    const texts = Object.entries(fields).filter(([name]) => TEXT_FIELDS.includes(name));
    return { ...fields, ...JSON.parse(maskedJson(Object.fromEntries(texts), secrets)) };
  };
  return event.type === 'attempt-ended' ? { ...event, outcome: inTexts(event.outcome) } : inTexts(event);
}
