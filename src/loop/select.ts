import { unknownSteps } from '../config/names.ts';
import { type Problem, UserError } from '../problem.ts';
import { splitAtCommas } from '../text/lists.ts';
import { missingSkills } from './check-step.ts';
import type { Loop, Step } from './loop.ts';
import { requiredBy } from './references.ts';

/** The steps that will not run: those of `--skip`, and the optional ones that `--with` does not name. */
export function selectSteps(loop: Loop, flags: { skip: string[]; with: string[] }): { skipped: string[] } {
  const [skip, wanted] = [splitAtCommas(flags.skip), splitAtCommas(flags.with)];
  const ids = loop.steps.map(({ id }) => id);
  const skipped = loop.steps
    .filter(({ id, optional }) => skip.includes(id) || (optional && !wanted.includes(id)))
    .map(({ id }) => id);

  const problems = unknownSteps([...skip, ...wanted], ids);
  for (const step of loop.steps) {
    if (skip.includes(step.id) && wanted.includes(step.id)) {
      problems.push({ message: `"${step.id}" is given to both --skip and --with.`, fix: 'Keep one of them.' });
    }
    if (skip.includes(step.id) && step.kind === 'land') {
      problems.push({
        message: `The landing "${step.id}" cannot be skipped.`,
        fix: 'To keep the commits off your branch, run with --branch NAME.',
      });
    }
    if (!skipped.includes(step.id)) problems.push(...unmetNeeds(step, loop, skipped));
  }
  if (problems.length > 0) throw new UserError(problems);
  return { skipped };
}

function unmetNeeds(step: Step, loop: Loop, skipped: string[]): Problem[] {
  const skills = step.optional ? missingSkills(step, loop.skills) : [];
  const results = new Set(requiredBy(step, 'steps', skipped).map(({ name }) => name));
  return [
    ...skills.map(({ message, fix }) => ({ file: step.file, message, fix })),
    ...skipped
      .filter((id) => results.has(id))
      .map((id) => ({
        file: step.file,
        message: `"${step.id}" uses the result of "${id}", which will not run.`,
        fix: `Run "${id}" too, skip "${step.id}", or put the use inside {% if steps.${id} %}.`,
      })),
  ];
}
