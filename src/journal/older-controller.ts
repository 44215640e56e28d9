import type { Request } from '../core/events.ts';
import { isLocked } from '../lock.ts';
import { UserError } from '../problem.ts';
import type { RunPaths } from './paths.ts';

// A controller goes on through an upgrade. It passes over a field that it does not know, and fails on an unknown request.

/** What a controller of format 1 knows. Whatever is not listed here came later. */
const FIRST_FIELDS: Partial<Record<Request['type'], string[]>> = {
  paused: [],
  stopped: [],
  resumed: ['settings', 'edited'],
  retried: ['task', 'from'],
  skipped: ['task', 'reason'],
  answered: ['task', 'text'],
  approved: ['task'],
  rejected: ['task', 'text'],
  'taken-over': ['task'],
  'handed-back': ['task'],
};
const FIRST_SETTINGS = ['jobs', 'flagRoutes', 'budget', 'branch'];
const FIRST_CAPS = ['usd', 'tokens', 'ms'];

/** Refuses a request that the run's live controller is too old to know. `format` is the one that the run began in. */
export function checkControllerKnows(
  run: Pick<RunPaths, 'id' | 'writerLock' | 'formatLock'>,
  format: number,
  request: Request,
): void {
  if (format >= formatOf(request) || !isLocked(run.writerLock) || isLocked(run.formatLock)) return;
  throw new UserError({
    message: `Run ${run.id} is controlled by an older storyloop, which cannot do this. Nothing was changed.`,
    fix: 'Let that one end: storyloop pause; storyloop wait\n       Then give this command again, and go on with: storyloop resume',
  });
}

/** The first format whose controller knows all of the request. */
function formatOf({ type, ...fields }: Request): number {
  const known = FIRST_FIELDS[type];
  const settings = 'settings' in fields ? fields.settings : undefined;
  const isFirst =
    known && hasOnly(known, fields) && hasOnly(FIRST_SETTINGS, settings) && hasOnly(FIRST_CAPS, settings?.budget);
  return isFirst ? 1 : 2;
}

function hasOnly(names: string[], fields: object = {}): boolean {
  return Object.entries(fields).every(([name, value]) => value === undefined || names.includes(name));
}
