import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { readRecord } from '../system/read-file.ts';
import { writeRecord } from '../system/write-file.ts';
import { sha256 } from '../text/hash.ts';

// A command in another terminal lacks the run's environment, but must still recognise the run's secrets in what a
// person types. So the controller stores short salted digests of them. They lie beside the worktrees, since a run's
// folder may be shared.

interface Marks {
  salt: string;
  marks: { name: string; length: number; digest: string }[];
}

export function leaveMarks(poolDir: string, secrets: Map<string, string>): void {
  const salt = randomUUID();
  const marks = [...secrets].map(([secret, name]) => ({ name, length: secret.length, digest: digestOf(salt, secret) }));
  writeRecord(marksFile(poolDir), { salt, marks } satisfies Marks);
}

/** The secrets of the last controller that a text holds, each with the name of its variable. */
export function markedSecretsIn(poolDir: string, text: string): [string, string][] {
  const { salt = '', marks = [] } = readRecord<Marks>(marksFile(poolDir)) ?? {};
  const names = new Map(marks.map(({ digest, name }) => [digest, name]));
  const found: [string, string][] = [];
  for (const length of new Set(marks.map((mark) => mark.length))) {
    for (let at = 0; at + length <= text.length; at++) {
      const name = names.get(digestOf(salt, text.slice(at, at + length)));
      if (name !== undefined) found.push([text.slice(at, at + length), name]);
    }
  }
  return found;
}

function digestOf(salt: string, text: string): string {
  return sha256(salt + text).slice(0, 10);
}

function marksFile(poolDir: string): string {
  return join(poolDir, 'secret-marks.json');
}
