import { reachable } from '../core/graph.ts';
import type { StepRule } from '../core/run-plan.ts';
import { gateHas, type Loop, plansStory, type Step } from './loop.ts';

/** The loop as the scheduler sees it: a flow for each stage, without the steps that will not run. */
export function flowsOf(loop: Loop, skipped: string[]): Record<string, StepRule[]> {
  const steps = loop.steps.filter(({ id }) => !skipped.includes(id));
  const repairs = new Set(loop.steps.map(({ repair }) => repair));
  const flows: Record<string, StepRule[]> = {};
  for (const step of steps) {
    const sameStage = (id: string): boolean => steps.some((other) => other.id === id && other.stage === step.stage);
    const rule = ruleOf(step, repairs.has(step.id) ? 'repair' : 'main');
    rule.needs = directNeeds(loop, step, skipped).filter(sameStage);
    if (rule.repair !== undefined && skipped.includes(rule.repair)) rule.repair = undefined;
    const flow = step.mends ? 'mend' : step.stage;
    flows[flow] = [...(flows[flow] ?? []), rule];
  }
  if (loop.triage && !skipped.includes(loop.triage.id)) flows.story?.push(ruleOf(loop.triage, 'triage'));
  for (const [stage, rules] of Object.entries(flows)) {
    const hasWork = rules.some(({ role, kind }) => role === 'main' && kind !== 'land');
    if (!hasWork && stage !== 'story') delete flows[stage];
  }
  return flows;
}

/** Whoever needs a step that will not run needs what that step needed. */
export function directNeeds(loop: Loop, step: Step, skipped: string[]): string[] {
  const through = (id: string): string[] =>
    id === step.id || skipped.includes(id) ? (loop.steps.find((other) => other.id === id)?.needs ?? []) : [];
  return [...reachable(step.id, through)].filter((id) => !skipped.includes(id));
}

export function ruleOf(step: Step, role: StepRule['role']): StepRule {
  const { id, kind, attempts, retry, repair, agent } = step;
  return {
    id,
    kind,
    role,
    needs: [],
    attempts,
    access: kind === 'land' ? 'write' : step.access,
    retry,
    conditional: step.when !== undefined,
    vouches: gateHas(step, 'vouches'),
    plans: plansStory(step) || undefined,
    repair,
    agent,
  };
}
