import { standingOf } from '../core/standing.ts';
import { taskOf } from '../core/state.ts';
import type { Problem } from '../problem.ts';
import { collecting, UserError } from '../problem.ts';
import { followRun } from '../views/follow.ts';
import { narrate, subjectOf, timedLine } from '../views/narrate.ts';
import { viewRun } from '../views/run-view.ts';
import { storySummary } from '../views/story-summary.ts';
import { viewTask } from '../views/task-view.ts';
import { forPerson, print, printerFor, printJson } from './output.ts';
import { findInRuns, findOnBoard } from './story-runs.ts';
/** `status STORY`. With `watch` it first follows the story until that lands or needs a person. */
export async function showStory(word: string, { json, watch }: { json?: boolean; watch?: boolean }): Promise<void> {
  const problems: Problem[] = [];
  const found = await collecting(problems, () => findInRuns(word));
  const listed = found ? undefined : await findOnBoard(word);
  if (listed) {
    const { key, status } = listed;
    if (json) printJson({ run: null, key, status });
    else print(forPerson(`${key} is "${status}" on the board, and is in none of the stored runs.`));
    return;
  }
  if (!found) throw new UserError(problems);
  const { run, target } = found;
  const follower = followRun(run);
  const { state } = follower;
  const task = taskOf(state, target.task);
  const isMoving = (): boolean => ['running', 'waiting'].includes(standingOf(state, task, follower.moment()).state);
  while (watch && follower.isGoing() && isMoving())
    await follower.advance((event) => {
      const narration = subjectOf(event, state).task === target.task && narrate(event, state);
      if (narration) printerFor({ json })(timedLine(event, narration));
    });
  const view = viewTask(state, task, follower.moment());
  if (json) printJson({ run: run.id, ...view });
  else print(forPerson(storySummary(state, viewRun(state, follower.moment()), view)));
}
