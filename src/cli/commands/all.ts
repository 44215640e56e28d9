import { AFTERWARDS } from './afterwards.ts';
import { BACKLOG } from './backlog.ts';
import { GETTING_STARTED } from './getting-started.ts';
import { LOOPS } from './loops.ts';
import { RUNNING } from './running.ts';
import type { CommandSpec } from './spec.ts';
import { STEERING } from './steering.ts';
import { WATCHING } from './watching.ts';

/** By the heading that `--help` shows them under. */
export const COMMANDS: Record<string, CommandSpec[]> = {
  'Get started': GETTING_STARTED,
  'Add work': BACKLOG,
  Run: RUNNING,
  Watch: WATCHING,
  Steer: STEERING,
  Afterwards: AFTERWARDS,
  'Your own workflows': LOOPS,
};
