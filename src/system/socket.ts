import { randomUUID } from 'node:crypto';
import { lstatSync, mkdirSync } from 'node:fs';
import { UserError } from '../problem.ts';

/** A new address that only this user can reach. It is under /tmp, like tmux's own, as it may have only about 100 bytes. */
export function privateSocketPath(): string {
  const uid = process.getuid?.();
  const folder = `/tmp/storyloop-sockets-${uid}`;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stats = lstatSync(folder);
  if (stats.isDirectory() && stats.uid === uid && (stats.mode & 0o077) === 0) return `${folder}/${randomUUID()}`;
  throw new UserError({ file: folder, message: 'This is not a private folder of yours.', fix: `rm -r ${folder}` });
}
