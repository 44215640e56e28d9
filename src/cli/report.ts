import { storyKeyOf } from '../core/changes.ts';
import { findRun, type RunPaths } from '../journal/paths.ts';
import { runNumber } from '../journal/run-number.ts';
import { buildReport, narrowReport } from '../report/build.ts';
import { reportMarkdown, storyMarkdown } from '../report/markdown.ts';
import type { Need } from '../report/model.ts';
import { readReport } from '../report/read.ts';
import { followRun } from '../views/follow.ts';
import { unfinishedRuns } from './current-runs.ts';
import { print, printJson } from './output.ts';
import { findInRuns } from './story-runs.ts';

export default async function report(
  story: string | undefined,
  options: { run?: string; json?: boolean },
): Promise<void> {
  const found = story === undefined ? undefined : await findInRuns(story, options.run);
  const { run, state, moment } = followRun(found?.run ?? findRun(process.cwd(), options.run));

  const plans = [...state.tasks.values()].map(({ plan }) => plan);
  const wanted = plans.filter(({ key }) => key === found?.target.task).map(storyKeyOf);
  const keys = plans.filter((plan) => wanted.includes(storyKeyOf(plan))).map(({ key }) => key);
  const whole = await readReport(run, state, moment(), found && keys);
  const shown = found ? narrowReport(whole, keys) : whole;
  if (!found && options.run === undefined) shown.needsYou.push(...needsOfOthers(run));
  if (options.json) printJson(shown);
  else print(found ? storyMarkdown(shown) : reportMarkdown(shown));
}

/** A rework or an undo is a run of its own, and must not hide what the sprint before it is waiting for. */
function needsOfOthers({ id, projectDir }: RunPaths): Need[] {
  return unfinishedRuns(projectDir)
    .filter((other) => other.id !== id)
    .map((other) => {
      const { state, moment } = followRun(other);
      const number = runNumber(other.id);
      return {
        kind: 'run',
        headline: `Run ${number} is unfinished`,
        detail: buildReport(state, moment(), new Map()).needsYou.map(({ headline }) => `${headline}.`),
        next: `storyloop report --run ${number}`,
      };
    });
}
