import { join } from 'node:path';
import { isLocked } from '../lock.ts';
import { ATTEMPT_FILES } from './attempt-files.ts';

/** An attempt that was begun in format 1 has its lock under this name. */
const FIRST_LOCK = 'runner.lock';

/** Whether the runner of the attempt in this folder is alive. */
export function hasRunner(dir: string): boolean {
  return [ATTEMPT_FILES.lock, FIRST_LOCK].some((name) => isLocked(join(dir, name)));
}
