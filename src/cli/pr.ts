import { isPullOpen } from '../core/pull-request.ts';
import { openRepository } from '../git/repository.ts';
import { findRun } from '../journal/paths.ts';
import { readJournal } from '../journal/read.ts';
import { checkNoneInFlight, findEarlierRuns } from '../launch/earlier-runs.ts';
import { preparePull } from '../launch/pull-afterwards.ts';
import { pullNotices } from '../launch/pull-request.ts';
import { UserError } from '../problem.ts';
import { takeControl } from './control-run.ts';
import { unfinishedRuns } from './current-runs.ts';
import { tell } from './output.ts';
import { type ResumeOptions, resumeRun } from './resume.ts';

export default async function pr(id: string | undefined, options: ResumeOptions & { base?: string }): Promise<number> {
  const run = findRun(process.cwd(), id);
  const { state } = readJournal(run.journal);
  const repo = await openRepository(run.projectDir);
  const { runs, refs } = await findEarlierRuns(repo, run.projectDir);
  checkNoneInFlight({ runs: runs.filter((other) => other.run.id !== run.id), refs });
  const isCurrent = [findRun(process.cwd()), ...unfinishedRuns(process.cwd())].some((each) => each.id === run.id);
  // A later run may have taken over what this one had parked.
  if (!isCurrent && [...state.open].some(({ plan }) => !plan.pull)) {
    throw new UserError({
      message: `Run ${run.id} has unfinished stories and is not the latest run, so it cannot go on.`,
      fix: 'Switch to its branch, and finish them there: storyloop run --pr --branch BRANCH',
    });
  }
  const { branch, base, ...rest } = options;
  if (state.settings.pr && (branch ?? state.settings.branch) === state.settings.branch) {
    if (base === undefined || base === (state.pull.facts?.base ?? state.settings.pr.base))
      return resumeRun(run, { ...rest, branch });
    throw new UserError({
      message: `Run ${run.id} has its pull request already, into ${state.settings.pr.base}.`,
      fix: `${isPullOpen(state) ? 'Change its base on GitHub. ' : ''}For another pull request, add --branch NAME.`,
    });
  }
  const unlock = await takeControl(repo);
  const pull = await preparePull(repo, run, state, { branch, base });
  unlock();
  for (const notice of pullNotices(pull)) tell(options)(notice);
  return resumeRun(run, rest, { branch: pull.branch, pr: pull.settings });
}
