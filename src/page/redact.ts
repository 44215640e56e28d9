import { withoutAnyPath, withoutMachinePaths } from './machine-paths.ts';
import type { AttemptDetail, Exported, PageNeed, PageRun, PageTask, Snapshot } from './model.ts';

/**
 * What may be shared with anyone. Each field is named here or dropped, so that a new one is private until it is
 * judged. Reasons, notices, remarks and log lines go, since any of them may quote an agent, a test or a path.
 */
export function redact(
  { run, tasks, attempts, log }: Snapshot,
  verdicts: Map<string, AttemptDetail>,
  projectDir: string,
): Pick<Exported, 'snapshot' | 'resources'> {
  const kept = {
    snapshot: {
      run: redactRun(run),
      tasks: tasks.map(redactTask),
      attempts: attempts.map(({ agent, ...attempt }) => ({
        ...attempt,
        agent: agent && { name: agent.name, model: agent.model && withoutAnyPath(agent.model) },
      })),
      log: log.filter(({ phase }) => phase),
    },
    resources: Object.fromEntries(
      [...verdicts].map(([path, { checks }]) => [path, { checks: checks.map(({ name, ok }) => ({ name, ok })) }]),
    ),
  };
  // Every text that is left is searched, since a script or a config can put a path in any name.
  return JSON.parse(JSON.stringify(kept), (_, value) =>
    typeof value === 'string' ? withoutMachinePaths(value, projectDir) : value,
  );
}

function redactRun(run: PageRun): PageRun {
  const { id, project, title, state, startedAt, branch, jobs, usage, work, tally, budget, resting, phase } = run;
  const { controlled, stopping, resumable, steerable, epics, steps, estimate } = run;
  return {
    ...{ id, project, title, state, startedAt, branch, jobs, usage, tally, budget, phase },
    ...{ controlled, stopping, resumable, steerable, epics, steps },
    estimate: estimate?.split('\n', 1)[0],
    resting: resting.map(({ agent, until }) => ({ agent: withoutAnyPath(agent), until })),
    work: { ...work, byAgent: work.byAgent.map((total) => ({ ...total, name: withoutAnyPath(total.name) })) },
    needs: run.needs.map(redactNeed),
    reason: '',
    notices: [],
    weekly: [],
  };
}

function redactNeed({ key, step, cause, holdsUp, steering: { target, name } }: PageNeed): PageNeed {
  return { key, step, cause, holdsUp, reason: '', asks: false, steering: { target, name, offers: [], restarts: [] } };
}

function redactTask(task: PageTask): PageTask {
  const { key, kind, number, epic, needs, builtOn, state, step, cause, commit, delivered, usage, steps } = task;
  return {
    ...{ key, kind, number, epic, needs, builtOn, state, step, cause, commit, delivered, usage, steps },
    title: task.titleQuotesPrompt ? 'Call' : task.title,
    phase: task.phase,
    undone: task.undone,
    waitsFor: task.waitsFor,
    reason: '',
    remarks: task.remarks.map((remark) => ({ kind: remark.kind, text: '' })),
  };
}
