import { CHECKS } from '../gates/registry.ts';
import type { Problem } from '../problem.ts';
import { type Surroundings, variableProblem } from './known-variables.ts';
import type { Step } from './loop.ts';
import { conditionProblem, referencesIn, requiredBy, syntaxProblem } from './references.ts';
import { conditionTemplate } from './render.ts';
import { missingSkill, SKILL_NAMES } from './skills.ts';
import type { Draft } from './step-file.ts';

/** What is wrong with a step's templates and checks, now that its place in the loop is known. */
export function checkStep(draft: Draft, around: Surroundings, skills?: Record<string, string>): Problem[] {
  const { step, bodyLine } = draft;
  const inBody = (problem: Problem): Problem => ({ ...problem, line: bodyLine + (problem.line ?? 1) - 1 });
  const at = (line: number | undefined, problems: Problem[]): Problem[] => problems.map((one) => ({ ...one, line }));

  const body = step.kind === 'command' || draft.builtIn ? [] : templateProblems(step.body, around);
  const when = step.when === undefined || draft.builtIn ? [] : whenProblems(step.when, around);
  const gate = step.gate.flatMap(({ name, args }, index) => {
    const check = CHECKS.get(name);
    const problems = (check?.templates?.(args) ?? []).flatMap((template) => templateProblems(template, around));
    if (check?.scopes && !check.scopes.includes(step.scope) && !draft.damaged) {
      problems.push({
        message: `The check "${name}" has no meaning in a step with "scope: ${step.scope}".`,
        fix: `Remove it, or use the scope ${check.scopes.join(' or ')}.`,
      });
    }
    return at(draft.gateLines[index], problems);
  });
  const writes = (step.writes ?? []).flatMap((template) => templateProblems(template, around));
  if (skills && !step.optional && body.length + when.length === 0) body.push(...missingSkills(step, skills));
  return [...at(draft.lineOf('when'), when), ...gate, ...at(draft.lineOf('writes'), writes), ...body.map(inBody)].map(
    (one) => ({ ...one, file: step.file }),
  );
}

/** The skills that a step cannot do without and that are not installed. Lines count from the body's start. */
export function missingSkills(step: Step, skills: Record<string, string>): Problem[] {
  const missing = requiredBy(
    step,
    'skills',
    Object.keys(SKILL_NAMES).filter((name) => !skills[name]),
  );
  return missing
    .filter(({ name }, index) => missing.findIndex((other) => other.name === name) === index)
    .map(({ name, line }) => ({ ...missingSkill(name), line }));
}

function whenProblems(condition: string, around: Surroundings): Problem[] {
  const problem = conditionProblem(condition);
  return problem ? [problem] : templateProblems(conditionTemplate(condition), around);
}

function templateProblems(template: string, around: Surroundings): Problem[] {
  const syntax = syntaxProblem(template);
  if (syntax) return [syntax];
  return referencesIn(template).flatMap(({ path, line }) => {
    const problem = variableProblem(path, around);
    return problem ? [{ ...problem, line }] : [];
  });
}
