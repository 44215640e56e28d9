import type { ActiveAttempt } from '../attempt/active.ts';
import type { Event } from '../core/events.ts';
import { readJournal } from '../journal/read.ts';
import type { Journal } from '../journal/write.ts';
import { mask } from '../secrets/secrets.ts';
import type { Host } from './drive.ts';

const LONGEST_LINE = 4000;

/** Journals a script's `phase` and `log`, less what an earlier run of it has said. */
export function openScriptLog(
  journal: Journal,
  file: string,
  { attempt, adopted }: Pick<ActiveAttempt, 'attempt' | 'adopted'>,
): { say: Host['say']; flush(): void } {
  const said = new Map<string, number>();
  const fresh: Event[] = [];
  const keyOf = (phase: boolean | undefined, text: string): string => `${phase ? 'phase' : 'log'} ${text}`;
  if (adopted || attempt.id > 1) {
    readJournal(file, (event) => {
      if (event.type !== 'logged') return;
      const key = keyOf(event.phase, event.text);
      said.set(key, (said.get(key) ?? 0) + 1);
    });
  }
  return {
    say(type, whole): void {
      const masked = mask(whole, journal.secrets);
      const text = masked.length > LONGEST_LINE ? `${masked.slice(0, LONGEST_LINE)}…` : masked;
      const phase = type === 'phase' || undefined;
      const earlier = said.get(keyOf(phase, text)) ?? 0;
      if (earlier > 0) said.set(keyOf(phase, text), earlier - 1);
      else fresh.push({ type: 'logged', task: attempt.task, text, phase });
    },
    flush: () => journal.append(...fresh.splice(0)),
  };
}
