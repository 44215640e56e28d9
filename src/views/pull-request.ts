import type { Stamped } from '../core/events.ts';
import { failedChecks, unpushed } from '../core/pull-request.ts';
import type { CiCheck, CiReport, PullEvent, PullFacts, PullObstacle } from '../core/pull-terms.ts';
import type { RunState } from '../core/state.ts';
import { count, joined, someOf } from '../text/lists.ts';
import { oneLine, plain, shellWord } from '../text/plain.ts';
import { gist } from './explain.ts';

/** The pull request of a run that is to end as one. Names and links of checks come from outside. */
export interface PullView {
  /** `pushed`: the remote has the branch, and storyloop has opened no pull request for it. */
  state: 'not pushed' | 'pushed' | PullFacts['state'];
  /** All of it in one line, without the link. */
  summary: string;
  number?: number;
  url?: string;
  remote: string;
  branch: string | undefined;
  base: string;
  /** The last commit that was pushed. */
  commit?: string;
  /** The keys of the tasks that have landed since. */
  unpushed: string[];
  /** Of `commit`. Undefined until it has been read. */
  ci?: CiReport;
  /** The commit that it became on the base. */
  mergedAs?: string;
  /** Why it is not getting on. Unless it `waits`, that takes a person. */
  obstacle?: PullObstacle;
  /** On a forge other than GitHub, the file that has the text for the pull request. */
  bodyFile?: string;
}

const MOST_CHECKS = 10;

export function viewPull(state: RunState): PullView | undefined {
  const { pr, branch } = state.settings;
  if (!pr) return undefined;
  const { facts, pushed, ci, obstacle, bodyFile } = state.pull;
  const view: Omit<PullView, 'summary'> = {
    state: facts?.state ?? (pushed ? 'pushed' : 'not pushed'),
    number: facts?.number,
    url: facts?.url,
    remote: pr.remote,
    branch,
    base: facts?.base ?? pr.base,
    commit: pushed?.commit,
    unpushed: unpushed(state).map(({ plan }) => plan.key),
    ci,
    mergedAs: facts?.merged?.as,
    obstacle,
    bodyFile,
  };
  return { ...view, summary: oneLine(summaryOf(view)) };
}

function summaryOf({ state, number, remote, branch, base, ci, unpushed }: Omit<PullView, 'summary'>): string {
  const behind = unpushed.length > 0 && `${count(unpushed.length, 'commit')} not pushed`;
  if (state === 'not pushed') return joined(' · ', `Pull request: nothing is on ${remote} yet`, behind);
  if (state === 'pushed') return joined(' · ', `${branch} is pushed to ${remote}`, behind);
  if (state === 'merged') return joined(' · ', `Pull request #${number} is merged into ${base}`, behind);
  if (state === 'closed') return `Pull request #${number} was closed, and not merged`;
  const name = `${state === 'draft' ? 'Draft pull' : 'Pull'} request #${number} into ${base}`;
  return joined(' · ', name, ci ? describeCi(ci) : 'CI not read yet', behind);
}

function describeCi(ci: CiReport): string {
  const having = (...states: CiCheck['state'][]): CiCheck[] => ci.checks.filter(({ state }) => states.includes(state));
  const on = ci.commit.slice(0, 7);
  const named = (checks: CiCheck[]): string => someOf(checks.map(nameOfCheck), 4);
  switch (ci.state) {
    case 'no checks yet':
      return `no checks yet on ${on}`;
    case 'no CI':
      return `no CI seen on ${on}`;
    case 'conflicted':
      return 'it conflicts with its base, so CI has not judged it';
    case 'passed':
      return `CI passed on ${on} (${count(having('passed').length, 'check')})`;
    case 'failed':
      return `CI failed on ${on}: ${named(failedChecks(ci))}`;
    case 'blocked':
      return `CI on ${on} was cancelled or awaits approval: ${named(having('cancelled', 'needs-action'))}`;
    case 'pending': {
      const awaited = [...having('pending').map(({ name }) => name), ...ci.missing];
      return `waiting for CI on ${on}: ${awaited.length > 0 ? someOf(awaited, 4) : 'more checks may come'}`;
    }
  }
}

function nameOfCheck({ name, onBase }: CiCheck): string {
  return onBase === 'fails' ? `${name} (fails on the base too)` : name;
}

/** For a summary: the link, the checks that have not passed, and what to do. */
export function pullText(view: PullView): string {
  const { state, summary, url, ci, obstacle, bodyFile, base, branch } = view;
  const open = state === 'draft' || state === 'open' ? (ci?.checks ?? []) : [];
  const checks = open.filter((check) => check.state !== 'passed' && check.state !== 'skipped');
  const lines = [
    url,
    ...checks.slice(0, MOST_CHECKS).map((check) => oneLine(joined('  ', check.state, nameOfCheck(check), check.url))),
    checks.length > MOST_CHECKS && `… and ${checks.length - MOST_CHECKS} more`,
    obstacle && `${obstacle.reason}\n${obstacle.waits ? '' : 'Fix: '}${obstacle.fix}`,
    bodyFile && 'storyloop opens pull requests and reads CI only on GitHub, so no CI was seen.',
    bodyFile && `Next: open one from ${branch} into ${base}, with the text in ${bodyFile}`,
    state === 'merged' && !obstacle && `To get its work: git switch ${shellWord(base)} && git pull`,
  ];
  return joined('\n', summary, plain(joined('\n', ...lines)).replace(/^(?=.)/gm, '  '));
}

/** One of the pull request's events in a person's words. `state` has it folded in. */
export function narratePull(
  event: Stamped & PullEvent,
  { settings }: RunState,
): { tone: 'routine' | 'news' | 'good' | 'trouble' | 'needs you'; text: string } | undefined {
  switch (event.type) {
    case 'pushed':
      return {
        tone: 'routine',
        text: `${settings.branch} on ${settings.pr?.remote} is at ${event.commit.slice(0, 7)}`,
      };
    case 'pull-seen': {
      const { number, state, url } = event.facts;
      const now = { draft: 'a draft', open: 'ready for review', merged: 'merged', closed: 'closed' }[state];
      return { tone: 'news', text: `Pull request #${number} is ${now}: ${url}` };
    }
    case 'ci-read': {
      const tones = { passed: 'good', failed: 'trouble', conflicted: 'trouble', 'no CI': 'news' } as const;
      const tone = tones[event.ci.state as keyof typeof tones] ?? 'routine';
      return { tone, text: `Pull request: ${describeCi(event.ci)}` };
    }
    case 'replied':
      return { tone: 'news', text: 'replied on the pull request' };
    case 'pull-blocked':
      return event.waits
        ? { tone: 'trouble', text: `The pull request waits: ${gist(event.reason)}` }
        : { tone: 'needs you', text: `The pull request is held up: ${gist(event.reason)} Fix: ${event.fix}` };
    case 'pull-unblocked':
    case 'pull-settled':
      return undefined;
  }
}
