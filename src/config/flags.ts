import type { Budget, Route } from '../core/terms.ts';
import { type Problem, UserError } from '../problem.ts';
import { readDollars, readDuration, readPercent, readTokens } from '../text/amounts.ts';
import { splitAtCommas } from '../text/lists.ts';
import { readChoices } from './choice.ts';
import type { Config } from './config.ts';
import { MOST_JOBS } from './defaults.ts';
import { unknownAgents, unknownSteps } from './names.ts';

/** The routes of `--agent [step=]name[:model][,fallback]`: those for a step first, and later flags before earlier. */
export function parseAgentFlags(flags: string[], config: Pick<Config, 'agents'>, stepIds: string[]): Route[] {
  const problems: Problem[] = [];
  const routes = flags.map((flag): Route => {
    const [, steps, agents = flag] = /^([^=:]*)=(.*)$/s.exec(flag) ?? [];
    const step = steps === undefined ? undefined : splitAtCommas([steps]);
    const use = readChoices(agents);
    const found = [...unknownSteps(step ?? [], stepIds), ...unknownAgents(use, Object.keys(config.agents))];
    problems.push(...found.map((problem) => ({ ...problem, message: `--agent ${flag}: ${problem.message}` })));
    return step ? { step, use } : { use };
  });
  if (problems.length > 0) throw new UserError(problems);
  return stepRoutesFirst(routes.reverse());
}

/** A later choice for all steps does not undo an earlier one for a single step. */
export function stepRoutesFirst(routes: Route[]): Route[] {
  return routes.toSorted((a, b) => Number(!a.step) - Number(!b.step));
}

/** The caps of `--budget 20usd|5Mtok|+500k|8h|80%`. It holds only those that were given. `+500k` is on top of `usedTokens`. */
export function parseBudgetFlags(flags: string[], usedTokens = 0): Budget {
  const budget: Budget = {};
  const problems: Problem[] = [];
  for (const word of splitAtCommas(flags)) {
    const cap = readCap(word, usedTokens);
    if (cap) Object.assign(budget, cap);
    else {
      problems.push({
        message: `--budget "${word}" is not an amount above zero with a unit.`,
        fix: 'Write 20usd, 5Mtok or 8h, or 80% of the weekly allowance. A shell swallows an unquoted $20.',
      });
    }
  }
  if (problems.length > 0) throw new UserError(problems);
  return budget;
}

function readCap(word: string, usedTokens: number): Budget | undefined {
  // `+500k` is how Claude Code writes a budget of tokens. Without the plus, 5m is five minutes, and a bare number
  // could be anything.
  const more = /^\+.*[a-z]/i.test(word) ? readTokens(word.slice(1)) : undefined;
  if (more) return { tokens: usedTokens + more };
  const usd = /\$|usd/i.test(word) ? readDollars(word) : undefined;
  if (usd) return { usd };
  const tokens = /tok|k$/i.test(word) ? readTokens(word) : undefined;
  if (tokens) return { tokens };
  const weekly = readPercent(word);
  if (weekly) return { weekly };
  const ms = readDuration(word);
  return ms ? { ms } : undefined;
}

export function parseJobs(given: string | undefined): number | undefined {
  if (given === undefined) return undefined;
  if (/^[1-9]\d*$/.test(given) && Number(given) <= MOST_JOBS) return Number(given);
  throw new UserError({
    message: `--jobs wants a number from 1 to ${MOST_JOBS}, and got "${given}".`,
    fix: 'For example: --jobs 4',
  });
}
