import { join } from 'node:path';
import type { StreamReader } from '../agents/adapter.ts';
import { ATTEMPT_FILES } from '../journal/attempt-files.ts';
import { mask, maskedJson } from '../secrets/secrets.ts';
import { openLog } from '../system/log-file.ts';
import { plain } from '../text/plain.ts';
import { replaceFile } from './folder.ts';
import type { Assignment } from './protocol.ts';
import type { Screen } from './screen.ts';

/** Keeps what the agent prints. `add`, `flush` and `close` throw if a file cannot be written. */
export interface Recorder {
  add(lines: string[], from: 'stdout' | 'stderr'): void;
  flush(): void;
  close(): void;
  stderrTail(): string;
}

const STDERR_TAIL_SIZE = 4096;
/** A new session or new usage is written sooner: a resume and the budget depend on them. */
const ACTIVITY_EVERY_MS = 500;

export function openRecorder({ dir, launch }: Assignment, reader: StreamReader, screen: Screen): Recorder {
  const stream = openLog(join(dir, ATTEMPT_FILES.stream));
  const output = openLog(join(dir, ATTEMPT_FILES.output));
  let stderrTail = '';
  let saved = { text: '', at: -Infinity, session: undefined as string | undefined, usage: '' };

  const show = (lines: string[]): string => {
    // Masked again: an escape in the middle of a secret hid it in the raw line.
    const text = lines.length === 0 ? '' : mask(plain(`${lines.join('\n')}\n`), launch.secrets);
    screen.show(text);
    output.write(text);
    return text;
  };

  const saveProgress = (when: 'new session' | 'due' | 'now'): void => {
    const progress = reader.progress();
    const next = { at: performance.now(), session: progress.session?.id, usage: JSON.stringify(progress.usage) };
    const due = next.usage !== saved.usage || next.at - saved.at >= ACTIVITY_EVERY_MS;
    if (!(next.session !== saved.session || when === 'now' || (when === 'due' && due))) return;
    const text = maskedJson(progress, launch.secrets);
    if (text === saved.text) return;
    replaceFile(join(dir, ATTEMPT_FILES.progress), text);
    saved = { ...next, text };
  };

  return {
    add(lines, from): void {
      if (lines.length === 0) return;
      if (from === 'stderr') {
        stderrTail = (stderrTail + show(lines)).slice(-STDERR_TAIL_SIZE);
        return;
      }
      show(lines.flatMap((line) => reader.read(line)));
      stream.write(`${lines.join('\n')}\n`);
      saveProgress('new session');
    },
    flush(): void {
      screen.flush();
      stream.flush();
      output.flush();
      saveProgress('due');
    },
    close(): void {
      stream.close();
      output.close();
      saveProgress('now');
    },
    stderrTail: () => stderrTail,
  };
}
