import type { Json, Usage } from '../../core/terms.ts';
import { amount, fields } from '../json.ts';
import { dollars, type Price, type Tokens } from '../price.ts';

/** Codex reports no dollars. This errs on the high side, so that a cap is reached early rather than late. */
const DEFAULT_PRICE: Price = { input: 10, cached: 1, output: 60 };
const NONE: Tokens = { input: 0, cached: 0, output: 0 };

export interface Meter {
  /** One response from a rollout file. `isNew`: this process asked for it. */
  response(id: string, usage: Json | undefined, isNew: boolean): void;
  /** The main thread's running total. */
  total(usage: Json | undefined): void;
  usage(): Usage;
  totals(): Json;
}

/** Counts one process's usage. `before` is the `totals()` of the process whose thread it resumes. */
export function codexMeter(before: Json | undefined, price = DEFAULT_PRICE): Meter {
  const responses = new Set<string>();
  let counted = NONE;
  let total: Json | undefined;

  function sinceBefore(): Tokens {
    const [now, earlier] = [readTokens(total), readTokens(before)];
    return sum(now) < sum(earlier) ? now : combine(now, earlier, (a, b) => Math.max(0, a - b));
  }

  return {
    response(id, usage, isNew) {
      if (isNew && !responses.has(id)) counted = combine(counted, readTokens(usage), (a, b) => a + b);
      responses.add(id);
    },
    total(usage) {
      if (sum(readTokens(usage)) > sum(readTokens(total))) total = usage;
    },
    usage() {
      // Single responses include subagents and leave out a person's turns, so the totals are only the fallback.
      const own = responses.size > 0 ? counted : sinceBefore();
      return { usd: dollars(own, price), tokens: sum(own), estimated: true };
    },
    totals: () => total ?? before ?? null,
  };
}

function readTokens(usage: Json | undefined): Tokens {
  const { input_tokens, cached_input_tokens, output_tokens } = fields(usage);
  const cached = amount(cached_input_tokens);
  return { input: Math.max(0, amount(input_tokens) - cached), cached, output: amount(output_tokens) };
}

function sum({ input, cached, output }: Tokens): number {
  return input + cached + output;
}

function combine(a: Tokens, b: Tokens, operation: (a: number, b: number) => number): Tokens {
  return {
    input: operation(a.input, b.input),
    cached: operation(a.cached, b.cached),
    output: operation(a.output, b.output),
  };
}
