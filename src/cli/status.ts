import { findRun } from '../journal/paths.ts';
import { unlessDamaged } from '../problem.ts';
import { oneLine } from '../text/plain.ts';
import { type Follower, followRun } from '../views/follow.ts';
import { viewRun } from '../views/run-view.ts';
import { summaryText } from '../views/summary.ts';
import { othersUnfinished } from './current-runs.ts';
import { print, printAside, printJson } from './output.ts';

interface Options {
  json?: boolean;
  watch?: boolean;
  list?: boolean;
}

export default async function status(id: string | undefined, { json, watch, list }: Options): Promise<void> {
  if (list) {
    const { runList, runListText } = await import('../views/run-list.ts');
    const runs = runList(process.cwd());
    return json ? printJson({ runs }) : print(runListText(runs));
  }
  if (id !== undefined && !(await namesRun(id)))
    return (await import('./story-status.ts')).showStory(id, { json, watch });
  const run = findRun(process.cwd(), id);
  let follower = followRun(run);
  if (follower.state.pull.facts) {
    const { failure } = await (await import('../pull/refresh.ts')).refreshPull(run);
    if (failure)
      printAside(oneLine(`Note: The pull request is shown as it was last seen. GitHub could not be asked: ${failure}`));
    follower = followRun(run);
  }
  if (watch && follower.isGoing()) await watchToEnd(follower, json ? process.stderr : process.stdout);
  printStatus(follower, json);
}

/** A bare number is a run's, unless there is no such run and a story has that number. */
async function namesRun(word: string): Promise<boolean> {
  if (unlessDamaged(() => findRun(process.cwd(), word))) return true;
  return /^\d+(-\d{8}(-\d*)?)?$/.test(word) && !(await (await import('./story-runs.ts')).findOnBoard(word));
}

export function printStatus({ run, state, moment }: Follower, json: boolean | undefined): void {
  if (json) printJson(viewRun(state, moment()));
  else print(summaryText(state, moment(), process.stdout.columns) + othersUnfinished(run));
}

async function watchToEnd(follower: Follower, stream: NodeJS.WriteStream): Promise<void> {
  const { terminalView } = await import('../views/terminal/terminal-view.ts');
  // Through `exit`, at which the view clears itself away. The run goes on.
  process.on('SIGINT', () => process.exit(130));
  const view = terminalView(stream)(follower);
  while (follower.isGoing() && !stream.errored) await follower.advance(view.event);
  await view.close?.();
}
