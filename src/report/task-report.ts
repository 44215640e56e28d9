import { withoutCode } from '../bmad/story-file.ts';
import { readStoryRecord, type StoryRecord } from '../bmad/story-record.ts';
import { findSections, HEADINGS, itemsIn } from '../bmad/story-sections.ts';
import { addSpending } from '../core/outcomes.ts';
import { agentName } from '../core/routes.ts';
import { attemptOf, type RunState, type Task, taskOf } from '../core/state.ts';
import { noSpending } from '../core/tasks.ts';
import type { Remark } from '../core/terms.ts';
import { joined } from '../text/lists.ts';
import type { TaskView } from '../views/task-view.ts';
import { pairVerdicts } from './criteria.ts';
import type { TaskRecords, TaskReport } from './model.ts';

/** The remarks that say what the checks did not show. */
const GAPS: Remark['kind'][] = ['unverified', 'known failures'];
const IN_OTHER_FIELDS: Remark['kind'][] = ['deferred task', 'deferred finding', 'decision', 'verdict', 'action item'];

export function reportTask(state: RunState, view: TaskView, records: TaskRecords = {}): TaskReport {
  const { key, kind, number, title, reason, commit, delivered, undone, results, usage, remarks } = view;
  const task = taskOf(state, key);
  const { story = '', planned = '', checks } = records;
  const record = readStoryRecord(story);
  const criteria = record.criteria.length > 0 ? record.criteria : readStoryRecord(planned).criteria;
  const textsOf = (...kinds: Remark['kind'][]): string[] =>
    remarks.filter((remark) => kinds.includes(remark.kind)).map(({ text }) => text);
  const lines = withoutCode(story);
  return {
    ...{ key, kind, number, title, state: view.state, reason, commit, delivered, undone, results, usage },
    built: record.built || completionNotes(lines),
    howToTry: record.howToTry,
    criteria: pairVerdicts(criteria, wasReviewed(task) ? record.verdicts : []),
    findings: record.findings
      .filter((finding) => finding.kind !== 'defer' && finding.state !== 'deferred')
      .map(({ text, state: box, dispute }) => ({ text, mended: box === 'ticked' && dispute === undefined, dispute })),
    decisions: story ? record.decisions : textsOf('decision'),
    guidance: task.guidance
      .filter((item) => item.kind !== 'hint')
      .map(({ question, text }) => joined(' → ', question?.split('\n', 1)[0], text)),
    dependencies: findSections(lines, HEADINGS.dependencies).length > 0 ? record.dependencies : null,
    checks: checks ? { ...checks, gaps: [...textsOf(...GAPS), ...checks.gaps] } : null,
    deferred: story ? deferredIn(record) : deferredAmong(remarks),
    remarks: remarks.filter((remark) => !IN_OTHER_FIELDS.includes(remark.kind)),
    files: records.files ?? null,
    steps: spendingByStep(state, task),
  };
}

export function isGap({ kind }: Remark): boolean {
  return GAPS.includes(kind);
}

/** Anyone can write "met" in a story file. It is a verdict only once a review has judged the work. */
function wasReviewed({ steps, plan }: Task): boolean {
  const reviews = [...steps.values()].filter(({ rule }) => rule.vouches);
  return plan.commit !== undefined || reviews.some(({ status, judged }) => status === 'passed' || judged > 0);
}

/** Where BMAD's own skills, and the prompts of 0.1.0, have dev say what it did. */
function completionNotes(lines: string[]): string {
  return itemsIn(lines, findSections(lines, /^completion notes/))
    .map(({ text }) => `- ${text}`)
    .join('\n');
}

function deferredIn({ deferrals }: StoryRecord): TaskReport['deferred'] {
  return deferrals.map(({ kind, text, reason, location }) => ({
    text: joined(' ', text, location && `[${location}]`, reason && `(${reason})`),
    forPerson: kind === 'task',
  }));
}

function deferredAmong(remarks: Remark[]): TaskReport['deferred'] {
  return remarks
    .filter(({ kind }) => kind === 'deferred task' || kind === 'deferred finding')
    .map(({ kind, text }) => ({ text, forPerson: kind === 'deferred task' }));
}

function spendingByStep(state: RunState, task: Task): TaskReport['steps'] {
  const steps = new Map<string, TaskReport['steps'][number]>();
  for (const { step, agent, end } of task.attempts.map((id) => attemptOf(state, id))) {
    if (!end) continue;
    const total = steps.get(step) ?? { step, attempts: 0, agents: [], ...noSpending() };
    const name = agent && agentName(agent);
    total.attempts++;
    if (name && !total.agents.includes(name)) total.agents.push(name);
    addSpending(total, end);
    steps.set(step, total);
  }
  return [...steps.values()];
}
