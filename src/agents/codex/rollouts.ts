import { closeSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { type Fields, fields, parseJson } from '../json.ts';

const DAY = 86_400_000;
const CHUNK_BYTES = 64 * 1024;

interface Rollout {
  file: string;
  offset: number;
  decoder: StringDecoder;
  partial: string;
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

  function onLine(rollout: Rollout, line: string): void {
    rollout.isOurs ??= isMain(rollout.file) || line.includes(`_id":"${threadId}"`);
    if (rollout.isOurs) onRecord(fields(parseJson(line)));
  }

  return () => {
    const files = filesAround(home, [createdAt, Date.now()]);
    // The main file comes first, since a subagent's may repeat its history.
    for (const file of [...files.filter(isMain), ...files]) {
      const known = rollouts.get(file);
      const rollout = known ?? { file, offset: 0, decoder: new StringDecoder(), partial: '' };
      rollouts.set(file, rollout);
      try {
        if (!known && !isMain(file) && statSync(file).mtimeMs < since) rollout.isOurs = false;
        if (rollout.isOurs !== false) readOn(rollout, onLine);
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
  return [...folders].flatMap((folder) => {
    try {
      return readdirSync(folder).map((name) => join(folder, name));
    } catch {
      return [];
    }
  });
}

function readOn(rollout: Rollout, onLine: (rollout: Rollout, line: string) => void): void {
  const descriptor = openSync(rollout.file, 'r');
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  try {
    while (rollout.isOurs !== false) {
      const size = readSync(descriptor, chunk, 0, CHUNK_BYTES, rollout.offset);
      if (size === 0) return;
      rollout.offset += size;
      const lines = rollout.decoder.write(chunk.subarray(0, size)).split('\n');
      lines[0] = rollout.partial + lines[0];
      rollout.partial = lines.pop() ?? '';
      for (const line of lines) onLine(rollout, line);
    }
  } finally {
    closeSync(descriptor);
  }
}
