import { statSync } from 'node:fs';
import { join } from 'node:path';
import { type Fields, fields, parseJson } from '../json.ts';
import { filesIn, tailFile } from '../tail.ts';

const DAY = 86_400_000;

interface Rollout {
  file: string;
  newLines(): Iterable<string>;
  /** Undefined until its first line, which names the thread that started it, has been read. */
  isOurs?: boolean;
}

/**
 * Follows the files in which Codex records a thread and its subagents. Each call of the result hands over the
 * records that are new. A file that is missing or unreadable gives none.
 */
export function followRollouts(
  home: string,
  threadId: string,
  since: number,
  onRecord: (record: Fields) => void,
): () => void {
  const rollouts = new Map<string, Rollout>();
  const isMain = (file: string): boolean => file.endsWith(`-${threadId}.jsonl`);
  // A thread's id starts with the time of its creation.
  const createdAt = Number.parseInt(threadId.replace('-', '').slice(0, 12), 16);

  function readOn(rollout: Rollout): void {
    for (const line of rollout.newLines()) {
      rollout.isOurs ??= isMain(rollout.file) || line.includes(`_id":"${threadId}"`);
      if (!rollout.isOurs) return;
      onRecord(fields(parseJson(line)));
    }
  }

  return () => {
    const files = filesAround(home, [createdAt, Date.now()]);
    // The main file comes first, since a subagent's may repeat its history.
    for (const file of [...files.filter(isMain), ...files]) {
      const known = rollouts.get(file);
      const rollout = known ?? { file, newLines: tailFile(file) };
      rollouts.set(file, rollout);
      try {
        if (!known && !isMain(file) && statSync(file).mtimeMs < since) rollout.isOurs = false;
        if (rollout.isOurs !== false) readOn(rollout);
      } catch {
        // The stream's own totals remain.
      }
    }
  };
}

/** Folders are named for the day in Codex's time zone, which may not be ours. */
function filesAround(home: string, times: number[]): string[] {
  const days = times.filter(Number.isFinite).flatMap((time) => [time - DAY, time, time + DAY]);
  const folders = new Set(
    days.map((time) => join(home, 'sessions', ...new Date(time).toISOString().slice(0, 10).split('-'))),
  );
  return [...folders].flatMap(filesIn);
}
