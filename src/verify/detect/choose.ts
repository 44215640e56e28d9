import { ciRuns } from './ci/checks.ts';
import type { Command } from './commands.ts';
import type { Candidate } from './ecosystem.ts';
import { objectionTo } from './objections.ts';
import type { Project } from './project.ts';
import { BESIDE_SERVER, NOT_ASKED_FOR, PATCHED } from './reasons.ts';
import { allCalls, type Call } from './scripts/call.ts';
import { trace } from './scripts/trace.ts';
import { Selection } from './selection.ts';
import { kindOf } from './tools.ts';

const SOURCES: Candidate['source'][] = ['script', 'ci', 'further', 'default'];

/** Picks the checks to run: all that are fit, and none twice. */
export function choose(project: Project, candidates: Candidate[], prepare: Command[]): Selection {
  const selection = new Selection(project, prepare);
  /** The folders that have said, by a script or in CI, which of their tests to run. */
  const settled = new Set<string>();
  for (const candidate of SOURCES.flatMap((source) => candidates.filter((each) => each.source === source))) {
    const call = bestOf(project, candidate, selection);
    if (!call) continue;
    const isTest = kindOf(call) === 'test';
    const own = objectionTo(project, call);
    const objection =
      candidate.objection ?? (candidate.source === 'further' && settled.has(candidate.dir) ? NOT_ASKED_FOR : undefined);
    if (candidate.source === 'default' && own !== PATCHED && (own || selection.replaces(call))) continue;
    if (objection) selection.leave(call, own ?? objection);
    // A suite is worth its time only for tests that nothing runs yet. The project's own test script is always run.
    else if (own || !isTest || candidate.source === 'script' || selection.lacksTestsOf(call)) selection.take(call);
    if (isTest && candidate.source !== 'further' && selection.hasTestsIn(candidate.dir)) settled.add(candidate.dir);
  }
  return selection;
}

/** The first of a candidate's commands that is fit to be a check, or else the first of all. Those before it are listed as left out. */
function bestOf(project: Project, { dir, runs }: Candidate, selection: Selection): Call | undefined {
  const calls = runs
    .map((run) => trace(project, { dir, run }))
    .filter((call) => kindOf(call) ?? allCalls(call).some(({ fault }) => fault));
  const fit = calls.filter((call) => !objectionTo(project, call));
  const needsServer = (call: Call): boolean => {
    const inCi = ciRuns(project, call);
    return inCi.length > 0 && inCi.every(({ hasServices }) => hasServices);
  };
  // CI may need its database for a few tests only. So a command that is the only choice is tried, and the baseline shows if it works.
  const best = fit.length > 1 ? (fit.find((call) => !needsServer(call)) ?? fit[0]) : (fit[0] ?? calls[0]);
  for (const passed of best ? calls.slice(0, calls.indexOf(best)) : [])
    selection.leave(passed, objectionTo(project, passed) ?? BESIDE_SERVER);
  return best;
}
