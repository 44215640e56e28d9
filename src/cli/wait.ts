import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { exitCodeOf } from '../core/standing.ts';
import { findRun } from '../journal/paths.ts';
import { UserError } from '../problem.ts';
import { readIfPresent } from '../system/read-file.ts';
import { readDuration } from '../text/amounts.ts';
import { joined } from '../text/lists.ts';
import { clip } from '../text/plain.ts';
import { type Follower, followRun } from '../views/follow.ts';
import { viewRun } from '../views/run-view.ts';
import { tally, tallyLine } from '../views/tally.ts';
import { nameOf, needId } from '../views/task-view.ts';
import { print } from './output.ts';
import { printStatus } from './status.ts';

interface Options {
  json?: boolean;
  timeout?: string;
  untilNeeded?: boolean;
}

const EXIT_NEEDED = 4;
/** As timeout(1) exits. */
const EXIT_TIMED_OUT = 124;

export default async function wait({ json, timeout, untilNeeded }: Options): Promise<number> {
  const deadline = Date.now() + readTimeout(timeout);
  const follower = followRun(findRun(process.cwd()));
  const isNewlyNeeded = untilNeeded ? watchNeeds(follower) : () => false;
  let hasChanged = true;
  while (follower.isGoing()) {
    if (hasChanged && isNewlyNeeded()) {
      printStatus(follower, json);
      return EXIT_NEEDED;
    }
    if (Date.now() >= deadline) {
      if (json) printStatus(follower, json);
      else print(stillGoing(follower));
      return EXIT_TIMED_OUT;
    }
    hasChanged = false;
    await follower.advance(() => {
      hasChanged = true;
    });
  }
  // This records the needs that the summary below shows, so that a wait after a resume does not report them as new.
  isNewlyNeeded();
  printStatus(follower, json);
  const { state } = follower;
  return state.controllerEnded || exitCodeOf(state) === 0 ? exitCodeOf(state) : 3;
}

function readTimeout(given: string | undefined): number {
  if (given === undefined) return Number.POSITIVE_INFINITY;
  const ms = /^\d+$/.test(given) ? Number(given) * 1000 : readDuration(given);
  if (ms !== undefined) return ms;
  throw new UserError({
    message: `--timeout "${clip(given, 40)}" is not a duration.`,
    fix: 'Give one such as 90s, 9m or 2h.',
  });
}

/** What a wait has told of is noted in a file, so that a need which arises between two waits is not missed. */
function watchNeeds({ run, state, moment }: Follower): () => boolean {
  const file = join(run.dir, 'told');
  const told = new Set(readIfPresent(file)?.toString().split('\n'));
  return () => {
    const view = viewRun(state, moment());
    const needs = view.needsYou.map((need) => needId(state, need));
    if (view.delivery) needs.push(JSON.stringify(view.delivery.fix));
    const { obstacle } = state.pull;
    if (obstacle && !obstacle.waits) needs.push(JSON.stringify(obstacle.reason));
    if (needs.every((need) => told.has(need))) return false;
    writeFileSync(file, needs.join('\n'));
    return true;
  };
}

function stillGoing({ state, moment }: Follower): string {
  const view = viewRun(state, moment());
  const parked = view.needsYou.map(nameOf);
  const needs = parked.length > 0 && `needs you: ${clip(parked.join(', '), 120)} (see storyloop status)`;
  return joined(' · ', `Still going: ${tallyLine(tally(state, view), view)}`, view.pullRequest?.summary, needs);
}
