import { closeSync, constants, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { mask } from '../secrets/secrets.ts';
import type { PaneLaunch } from './protocol.ts';

const KEPT_SIZE = 16 * 1024;

/** The start of what the agent wrote to `blocked.md`, if that is a file that can be read. */
export function readBlocked({ env, secrets }: PaneLaunch): string | undefined {
  if (!env.STORYLOOP_TMP) return undefined;
  let fd: number | undefined;
  try {
    // A pipe must not hang us, nor a link make us copy a file from outside the agent's sandbox.
    fd = openSync(
      join(env.STORYLOOP_TMP, 'blocked.md'),
      constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW,
    );
    // More is read than kept, so that a secret across the cut is masked first.
    const bytes = Buffer.alloc(8 * KEPT_SIZE);
    return mask(new TextDecoder().decode(bytes.subarray(0, readSync(fd, bytes))), secrets).slice(0, KEPT_SIZE);
  } catch {
    return undefined;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}
