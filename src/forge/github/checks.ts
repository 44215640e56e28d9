import type { Check } from '../forge.ts';
import { ForgeError, refusal, unlessRefused } from '../result.ts';
import type { Api } from './repositories.ts';
import { type CheckRun, currentChecks, type Reported, type WorkflowRun } from './workflow-runs.ts';

export interface CommitChecks {
  checks: Reported[];
  /** The token may not read check runs, so those that are not from GitHub Actions are left out. */
  partial: boolean;
}

interface CombinedStatus {
  total_count: number;
  statuses: { context: string; state: string; description: string | null; target_url: string | null }[];
}

const STATES: Record<string, Check['state']> = {
  success: 'passed',
  neutral: 'skipped',
  skipped: 'skipped',
  cancelled: 'cancelled',
  stale: 'cancelled',
  action_required: 'needs-action',
  pending: 'pending',
};

export async function readChecks(api: Api, commit: string): Promise<CommitChecks> {
  const { client, repo } = api;
  // Workflow runs are read first. One that is complete by now has all its jobs in the next reply.
  const runs = await readWorkflowRuns(api, commit);
  const checkRuns = await unlessRefused(
    client.paginate('GET /repos/{owner}/{repo}/commits/{ref}/check-runs', { ...repo, ref: commit, per_page: 100 }),
    'forbidden',
  );
  if (!checkRuns && !runs) throw new ForgeError(CANNOT_READ_CHECKS);
  const all =
    checkRuns?.map((run): CheckRun => {
      const kind = run.app?.slug === 'github-actions' ? 'job' : 'check-run';
      const id = Number(run.id);
      return { ...summaryOf(run), id, suite: run.check_suite?.id, app: run.app?.id, source: { kind, id } };
    }) ?? (await readJobs(api, runs ?? []));
  return { checks: [...currentChecks(all, runs ?? []), ...(await readStatuses(api, commit))], partial: !checkRuns };
}

export const CANNOT_READ_CHECKS = refusal(
  'forbidden',
  'The token may not read the checks of this repository.',
  'Use a classic token with the scope "repo", or the login of gh.',
);

async function readWorkflowRuns({ client, repo }: Api, commit: string): Promise<WorkflowRun[] | undefined> {
  const runs = await unlessRefused(
    client.paginate('GET /repos/{owner}/{repo}/actions/runs', { ...repo, head_sha: commit, per_page: 100 }),
    'forbidden',
    'not-found',
  );
  return runs?.map((run) => ({
    ...summaryOf({ ...run, name: run.name ?? run.path }),
    id: Number(run.id),
    suite: Number(run.check_suite_id),
    workflow: run.workflow_id,
    event: run.event,
    source: {
      kind: 'summary',
      text: `The workflow ${run.path} ended as "${run.conclusion}" with no job to show for it.`,
    },
  }));
}

async function readJobs({ client, repo }: Api, runs: WorkflowRun[]): Promise<CheckRun[]> {
  const all: CheckRun[] = [];
  for (const { id: run_id, suite } of runs) {
    const query = { ...repo, run_id, per_page: 100 };
    for (const job of await client.paginate('GET /repos/{owner}/{repo}/actions/runs/{run_id}/jobs', query)) {
      const id = Number(job.id);
      all.push({ ...summaryOf(job), id, suite, source: { kind: 'job', id } });
    }
  }
  return all;
}

/** The paging plugin does not understand this reply. Its own `state` is no use: `pending` also means "no statuses". */
async function readStatuses({ client, repo }: Api, ref: string): Promise<Reported[]> {
  const all: CombinedStatus['statuses'] = [];
  for (let page = 1; ; page++) {
    const query = { ...repo, ref, page, per_page: 100 };
    const { data } = await client.request('GET /repos/{owner}/{repo}/commits/{ref}/status', query);
    all.push(...data.statuses);
    if (data.statuses.length === 0 || all.length >= data.total_count) break;
  }
  return all.map(({ context, state, description, target_url }) => ({
    ...summaryOf({ name: context, status: 'completed', conclusion: state, html_url: target_url }),
    source: { kind: 'summary', text: description ?? '' },
  }));
}

function summaryOf(run: {
  name: string;
  status: string | null;
  conclusion: string | null;
  html_url: string | null;
}): Pick<Check, 'name' | 'state' | 'url'> {
  // A conclusion that we do not know is never a pass.
  const state = run.status === 'completed' ? (STATES[run.conclusion ?? ''] ?? 'failed') : 'pending';
  return {
    name: run.name,
    state: run.status === 'action_required' ? 'needs-action' : state,
    url: run.html_url ?? undefined,
  };
}
