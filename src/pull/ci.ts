import { isDeepStrictEqual } from 'node:util';
import { failedChecks, pullTasks } from '../core/pull-request.ts';
import type { CiReport, PullFacts } from '../core/pull-terms.ts';
import { stepsWith } from '../core/state.ts';
import type { Check, Ci, Forge, OnBase } from '../forge/forge.ts';
import { unwrap } from '../forge/result.ts';
import { maskedJson } from '../secrets/secrets.ts';
import { count, someOf } from '../text/lists.ts';
import { oneLine } from '../text/plain.ts';
import { mergeBase } from './branch.ts';
import { blocked, IDLE, type Next, type PullContext, thenResume } from './context.ts';
import { addPullTask, dropTasks } from './tasks.ts';

type Context = PullContext & { forge: Forge };
type Compared = { check: Check; onBase: OnBase }[];

/** A matrix of jobs mostly fails for one reason, and each log is paid for in tokens. */
const MOST_LOGS = 4;
const STATES = {
  'no-checks-yet': 'no checks yet',
  'no-ci': 'no CI',
  pending: 'pending',
  conflicted: 'conflicted',
  failed: 'failed',
  blocked: 'blocked',
  passed: 'passed',
} as const;

/** Reads how CI stands on the pushed commit, and acts on that. Once `isOverdue`, a failure no longer waits for other checks. */
export async function followCi(context: Context, pull: PullFacts, commit: string, isOverdue: boolean): Promise<Next> {
  const { journal, forge, settings } = context;
  const { state } = journal;
  const ci = await unwrap(forge.readCi(pull.number, commit, { since: state.pull.since, graceMs: settings.graceMs }));
  if (ci.kind === 'other-head') return { kind: 'wait', on: 'GitHub to see the last push' };
  const compared = ci.kind === 'failed' ? await unwrap(forge.compareWithBase(ci.failed, pull.base)) : [];
  const report: CiReport = JSON.parse(maskedJson(reportOf(ci, commit, compared), journal.secrets));
  if (!isDeepStrictEqual(report, state.pull.ci)) journal.append({ type: 'ci-read', ci: report });

  switch (ci.kind) {
    case 'passed': {
      const parked = pullTasks(state, 'ci').filter((task) => stepsWith(task, 'parked').length > 0);
      dropTasks(journal, parked, 'CI has passed without it.');
      return { kind: 'good' };
    }
    case 'no-ci':
      if (state.pull.rounds === 0) return { kind: 'good' };
      return blocked(
        `CI failed on an earlier commit, and has not run on ${commit.slice(0, 7)}.`,
        thenResume(`See that no repair has turned it off, and have it run: ${pull.url}`),
      );
    case 'no-checks-yet':
      return { kind: 'wait', on: 'the first check' };
    case 'pending': {
      const awaited = [
        ...ci.checks.filter((check) => check.state === 'pending'),
        ...ci.missing.map((name) => ({ name })),
      ];
      return { kind: 'wait', on: awaited.length > 0 ? namesOf(awaited) : "GitHub's verdict" };
    }
    case 'conflicted':
      return mergeBase(context, pull.base, (await unwrap(forge.target())).baseRemote);
    case 'blocked':
      return blocked(
        `These checks were cancelled, or wait for an approval: ${namesOf(ci.blocked)}.`,
        thenResume(`Run or approve them: ${ci.blocked[0]?.url ?? pull.url}`),
      );
    case 'failed':
      if (!isOverdue && !ci.finished) return { kind: 'wait', on: 'the other checks' };
      if (!isOverdue && compared.some(({ onBase }) => onBase === 'pending'))
        return { kind: 'wait', on: `the same checks on ${pull.base}` };
      return repair(context, pull, report, compared);
  }
}

function reportOf(ci: Exclude<Ci, { kind: 'other-head' }>, commit: string, compared: Compared): CiReport {
  const checks = ('checks' in ci ? ci.checks : []).map((check) => ({
    name: oneLine(check.name),
    state: check.state,
    required: check.required,
    // Whoever reports a status chooses its link.
    url: /^https?:\/\/\S+$/.test(check.url ?? '') ? check.url : undefined,
    onBase: compared.find((each) => each.check === check)?.onBase,
  }));
  return { commit, state: STATES[ci.kind], checks, missing: 'missing' in ci ? ci.missing.map(oneLine) : [] };
}

async function repair(context: Context, pull: PullFacts, report: CiReport, compared: Compared): Promise<Next> {
  const { journal, forge, tip, settings } = context;
  const { state } = journal;
  const { commit } = report;
  const repairs = pullTasks(state, 'ci');
  // What has landed since may be the very repair.
  if (tip.landed !== commit || repairs.some(({ end }) => !end)) return IDLE;
  const link = failedChecks(report).find(({ url }) => url)?.url ?? pull.url;
  const ours = compared.flatMap(({ check, onBase }) => (onBase === 'fails' ? [] : check));
  if (ours.length === 0) {
    return blocked(
      `${namesOf(failedChecks(report))} failed, and so it does on ${pull.base}. That is not repaired here.`,
      thenResume(`Mend ${pull.base}, and update the pull request's branch from it: ${link}`),
    );
  }
  const earlier = repairs.findLast(({ plan }) => plan.pull.commit === commit);
  if (earlier) {
    return blocked(
      `${namesOf(ours)} failed, and ${earlier.plan.key} has ended without a repair.`,
      thenResume(`Mend it on ${context.branch}, or run it again: ${link}`),
    );
  }
  const failures = [];
  for (const [index, check] of ours.entries()) {
    const log = index < MOST_LOGS ? await unwrap(forge.readLog(check)) : '';
    failures.push({ name: oneLine(check.name), url: check.url, log });
  }
  const { rounds } = state.pull;
  const spent = `${namesOf(ours)} failed${rounds > 0 ? `, after ${count(rounds, 'repair')}` : ''}: ${link}\nA retry gives it one more round.`;
  const work = { title: `Repair CI: ${namesOf(ours)}`, pull: { kind: 'ci' as const, commit, failures } };
  addPullTask(context, work, rounds >= settings.rounds ? spent : undefined);
  return IDLE;
}

function namesOf(checks: { name: string }[]): string {
  return someOf([...new Set(checks.map(({ name }) => oneLine(name)))], 4);
}
