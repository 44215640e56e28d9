import { objectionTo } from './objections.ts';
import type { Project } from './project.ts';
import type { Call } from './scripts/call.ts';
import { trace } from './scripts/trace.ts';
import { kindOf, kindOfName } from './tools.ts';
import { repaired } from './unfit-programs.ts';

/**
 * Commands that together do what a script does, for when it cannot be run whole: `vitest && playwright test` gives two,
 * and `jest --watch` gives `jest`. Undefined if its parts cannot run by themselves.
 */
export function partsOf(project: Project, call: Call): Call[] | undefined {
  const [only, ...others] = call.parts;
  if (only?.name !== undefined && others.length === 0 && !/^\w+=/.test(only.text)) return partsOf(project, only);
  if (!isWorthSplitting(project, call)) return undefined;
  const parts: Call[] = [];
  let preparation: Call[] = [];
  for (const part of call.parts.filter(({ words }) => !/^(echo|printf|exit|true|:)$/.test(words[0] ?? ''))) {
    if (!part.standalone) return undefined;
    const objection = objectionTo(project, part);
    if (kindOf(part) || (objection && kindOfName(part.name ?? ''))) {
      const before = preparation.filter(({ dir }) => dir === part.dir).map(({ text }) => text);
      const run = [...before, part.name === undefined ? repaired(part.text) : part.text].map(part.standalone);
      parts.push(trace(project, { dir: part.dir, run: run.join(' && ') }, part.callers));
      preparation = [];
    } else if (objection) {
      // What follows a step such as a migration needs it.
      break;
    } else {
      preparation.push(part);
    }
  }
  return parts.length > 0 ? parts : undefined;
}

/** One step of `make build` is seldom of use by itself, and a hook such as `pretest` never is. */
function isWorthSplitting(project: Project, { words, name, parts }: Call): boolean {
  const isCheck = (part: Call): boolean =>
    kindOf(part) !== undefined && !/^(pre|post)(test|lint|build)/.test(part.name ?? '');
  const mayServe = (part: Call): boolean =>
    !objectionTo(project, part) || part.parts.length > 0 || repaired(part.text) !== part.text;
  return !(words[0] === 'make' && name === 'build') && parts.some((part) => isCheck(part) && mayServe(part));
}
