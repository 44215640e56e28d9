import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

export const REPOSITORY = fileURLToPath(new URL('../..', import.meta.url));

/** What is committed, with no packages and no build. */
export async function freshClone(dir) {
  await execa('git', ['clone', '-q', REPOSITORY, dir]);
  return dir;
}
