import type { Json, Usage } from '../../core/terms.ts';
import { amount, type Fields, fields, text } from '../json.ts';
import { dollars, type Price } from '../price.ts';

/** Used only until Claude reports its own figure. The first match wins. */
const PRICES: [RegExp, Price][] = [
  [/haiku/, { input: 1, cached: 0.1, output: 5 }],
  [/sonnet-5/, { input: 2, cached: 0.1, output: 10 }],
  [/sonnet/, { input: 3, cached: 0.3, output: 15 }],
  [/opus-5/, { input: 4, cached: 0.2, output: 20 }],
  [/opus/, { input: 5, cached: 0.5, output: 25 }],
];
const UNKNOWN_MODEL: Price = { input: 10, cached: 1, output: 50 };
const CACHE_WRITE_PREMIUM = 1.25;
/** A message comes again only while it streams, and far fewer than this stream at once. */
const MESSAGES_REMEMBERED = 1000;
const NOTHING: Usage = { usd: 0, tokens: 0 };

export interface Meter {
  /** A message may come several times, once for each of its blocks. */
  message(message: Fields): void;
  /** The output count, which comes at the end of a message. */
  output(messageId: string, usage: Fields): void;
  result(result: Fields): void;
  usage(): Usage;
  totals(): Json;
}

/** Counts one process's usage. `before` is the `totals()` of the process whose session it resumes. */
export function claudeMeter(before: Json | undefined, price: Price | undefined): Meter {
  const earlier = { reported: readUsage(fields(before).reported), unreported: readUsage(fields(before).unreported) };
  const messages = new Map<string, { model: string; counts: Fields; usage: Usage }>();
  /** The session's running total at its last result, and this process's share of it. */
  let reported: Usage | undefined;
  let settled = NOTHING;
  /** Estimated from the messages since then. */
  let pending = NOTHING;
  let unnamed = 0;

  function count(id: string, model: string, update: Fields): void {
    const known = messages.get(id);
    const counts = { ...known?.counts };
    for (const [name, value] of Object.entries(update)) counts[name] = Math.max(amount(counts[name]), amount(value));
    const usage = estimate(counts, price ?? PRICES.find(([name]) => name.test(model))?.[1] ?? UNKNOWN_MODEL);
    pending = add(pending, subtract(usage, known?.usage ?? NOTHING));
    messages.set(id, { model, counts, usage });
    if (messages.size > MESSAGES_REMEMBERED) messages.delete(messages.keys().next().value ?? '');
  }

  /** Claude saves its running total when it exits, so a killed process may or may not be part of it. */
  function sinceLastResult(result: Fields, total: Usage): Usage {
    if (reported) return subtract(total, reported);
    if (!before) return total;
    if (result.model_usage_since_last_result) return sumModels(result.model_usage_since_last_result);
    const bases = [add(earlier.reported, earlier.unreported), earlier.reported];
    const fits = (base: Usage): boolean =>
      total.usd >= base.usd && (total.tokens === 0 || total.tokens - base.tokens >= pending.tokens);
    return subtract(total, bases.find(fits) ?? NOTHING);
  }

  return {
    message: (message) => count(text(message.id) || `#${++unnamed}`, text(message.model), fields(message.usage)),
    output: (id, usage) => count(id, messages.get(id)?.model ?? '', usage),
    result(result) {
      const total = { usd: amount(result.total_cost_usd), tokens: sumModels(result.modelUsage).tokens };
      const own = sinceLastResult(result, total);
      const tokens = total.tokens > 0 ? own.tokens : estimate(fields(result.usage), UNKNOWN_MODEL).tokens;
      if (own.usd === 0 && tokens === 0) return;
      settled = add(settled, { usd: own.usd, tokens: tokens || pending.tokens });
      reported = total;
      pending = NOTHING;
    },
    usage: () => ({ ...add(settled, pending), ...(pending.tokens > 0 && { estimated: true }) }),
    totals: () => ({
      reported: { ...(reported ?? earlier.reported) },
      unreported: { ...(reported ? pending : add(earlier.unreported, pending)) },
    }),
  };
}

function estimate(counts: Fields, price: Price): Usage {
  const input = amount(counts.input_tokens);
  const written = amount(counts.cache_creation_input_tokens);
  const cached = amount(counts.cache_read_input_tokens);
  const output = amount(counts.output_tokens);
  return {
    usd: dollars({ input: input + written * CACHE_WRITE_PREMIUM, cached, output }, price),
    tokens: input + written + cached + output,
  };
}

function sumModels(byModel: Json | undefined): Usage {
  return Object.values(fields(byModel))
    .map(fields)
    .map((model) => ({
      usd: amount(model.costUSD),
      tokens:
        amount(model.inputTokens) +
        amount(model.cacheCreationInputTokens) +
        amount(model.cacheReadInputTokens) +
        amount(model.outputTokens),
    }))
    .reduce(add, NOTHING);
}

function readUsage(value: Json | undefined): Usage {
  return { usd: amount(fields(value).usd), tokens: amount(fields(value).tokens) };
}

function add(a: Usage, b: Usage): Usage {
  return { usd: a.usd + b.usd, tokens: a.tokens + b.tokens };
}

function subtract(a: Usage, b: Usage): Usage {
  return { usd: Math.max(0, a.usd - b.usd), tokens: Math.max(0, a.tokens - b.tokens) };
}
