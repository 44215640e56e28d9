import { unknownSteps } from '../config/names.ts';
import type { Problem } from '../problem.ts';
import { ancestorsOf } from './ancestors.ts';
import type { Stage, Step } from './loop.ts';
import type { Draft } from './step-file.ts';

export const STAGES: Stage[] = ['run-start', 'epic-start', 'story', 'epic-end', 'run-end'];

export type Report = (step: Step, field: string, problem: Problem) => void;

/** Settles each draft's `needs`, `scope` and `stage`, and reports what makes the steps no graph. */
export function linkSteps(drafts: Draft[], report: Report): void {
  const steps = drafts.map(({ step }) => step);
  const repairs = new Set(steps.flatMap(({ id, repair }) => (repair && repair !== id ? [repair] : [])));
  const main = drafts.filter(({ step }) => !repairs.has(step.id));
  const ids = steps.map(({ id }) => id);

  main.forEach(({ step, declared }, index) => {
    const previous = main[index - 1]?.step.id;
    step.needs = [...new Set(declared.needs ?? (previous ? [previous] : []))];
    for (const problem of unknownSteps(step.needs, ids)) report(step, 'needs', problem);
    for (const need of step.needs.filter((id) => repairs.has(id))) {
      report(step, 'needs', {
        message: `"${need}" is a repair step, which runs only after a failure.`,
        fix: 'Name the step that it repairs instead.',
      });
    }
  });
  for (const step of steps) {
    for (const problem of unknownSteps(step.repair ? [step.repair] : [], ids)) report(step, 'repair', problem);
    if (step.repair === step.id) {
      report(step, 'repair', {
        message: 'A step cannot repair itself.',
        fix: 'Remove "repair": it is retried anyway.',
      });
    }
  }

  const graph = main.map(({ step }) => step);
  for (const step of graph) step.stage = stageOf(step, ancestorsOf(step, graph));
  reportCycles(graph, report);
  // Without its scope, a step would seem to be in the wrong stage.
  if (!drafts.some(({ damaged }) => damaged)) reportLaterNeeds(graph, report);
  for (const draft of drafts) if (repairs.has(draft.step.id)) linkRepair(draft, graph, report);
}

function stageOf({ scope }: Step, ancestors: Step[]): Stage {
  if (scope === 'story') return scope;
  return `${scope}-${ancestors.some((ancestor) => ancestor.scope === 'story') ? 'end' : 'start'}`;
}

function reportCycles(steps: Step[], report: Report): void {
  const byId = new Map(steps.map((step) => [step.id, step]));
  const finished = new Set<string>();
  const visit = (id: string, trail: string[]): void => {
    const step = byId.get(id);
    if (!step || finished.has(id)) return;
    if (trail.includes(id)) {
      report(step, 'needs', {
        message: `The steps form a cycle: ${[...trail.slice(trail.indexOf(id)), id].join(' needs ')}.`,
        fix: 'Remove one of these needs. A step with no "needs" needs the file before it; "needs: []" is none.',
      });
      return;
    }
    for (const need of step.needs) visit(need, [...trail, id]);
    finished.add(id);
  };
  for (const { id } of steps) visit(id, []);
}

function reportLaterNeeds(steps: Step[], report: Report): void {
  for (const step of steps) {
    const later = steps.filter(
      ({ id, stage }) => step.needs.includes(id) && STAGES.indexOf(stage) > STAGES.indexOf(step.stage),
    );
    for (const need of later) {
      report(step, 'needs', {
        message: `"${step.id}" runs in the ${step.stage} stage, but needs "${need.id}" of the later ${need.stage} stage.`,
        fix: `Give it a lower number than ${need.file}, or change its "needs" or "scope".`,
      });
    }
  }
}

function linkRepair({ step, declared }: Draft, graph: Step[], report: Report): void {
  const refuse = (field: string, reason: string, fix = `Remove "${field}".`): void =>
    report(step, field, { message: `"${step.id}" is a repair step, so ${reason}.`, fix });
  if (step.repair) refuse('repair', 'it cannot have a repair itself');
  if (declared.needs?.length) refuse('needs', 'it runs when the step that it repairs fails, and has no needs');
  if (step.kind === 'land') refuse('land', 'it cannot be the landing');
  const [first, ...others] = graph.filter(({ repair }) => repair === step.id);
  if (!first) return;
  if (declared.scope && declared.scope !== first.scope) refuse('scope', `it has the scope of "${first.id}"`);
  if (others.some(({ stage }) => stage !== first.stage)) {
    refuse('scope', 'it cannot serve steps of different stages', 'Give each stage a repair step of its own.');
  }
  step.scope = first.scope;
  step.stage = first.stage;
}
