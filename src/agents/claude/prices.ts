import { amount, type Fields, fields } from '../json.ts';
import { dollars, type Price } from '../price.ts';

interface ListPrice extends Price {
  /** Every rate is multiplied for a prompt of more tokens than this. */
  long?: { above: number; times: number };
}

/** Claude Code's own figures: a test compares them with what it reports. The first match wins. */
const PRICES: [RegExp, ListPrice][] = [
  [/3-5-haiku/, { input: 0.8, cached: 0.08, output: 4 }],
  [/haiku-4/, { input: 1, cached: 0.1, output: 5 }],
  [/haiku/, { input: 0.1, cached: 0.01, output: 0.5, long: { above: 100_000, times: 5 } }],
  [/sonnet-4|3-\d-sonnet/, { input: 3, cached: 0.3, output: 15 }],
  [/sonnet-5(?!-\d\b)/, { input: 2, cached: 0.2, output: 10 }],
  [/sonnet/, { input: 2, cached: 0.1, output: 10 }],
  [/opus-4(?!-[2-9]\b)/, { input: 15, cached: 1.5, output: 75 }],
  [/opus-4|opus-5(?!-\d\b)/, { input: 5, cached: 0.5, output: 25 }],
  [/(fable|mythos)-5(?!-\d\b)/, { input: 10, cached: 1, output: 50 }],
  [/(fable|mythos)-5-1\b/, { input: 10, cached: 0.25, output: 50 }],
  [/fable|mythos/, { input: 8, cached: 0.2, output: 40 }],
];
/** The price of the latest Opus, which Claude Code also takes for a model that it does not know. */
const OTHERWISE: ListPrice = { input: 4, cached: 0.2, output: 20 };
/** What it costs to write to the cache, as a multiple of plain input. */
const CACHE_WRITE = { fiveMinutes: 1.25, oneHour: 2 };

/** The counts in a message's `usage`, all at one level. */
export function countsIn(usage: Fields): Fields {
  return { ...usage, ...fields(usage.cache_creation) };
}

export function promptTokens(counts: Fields): number {
  return (
    amount(counts.input_tokens) + amount(counts.cache_creation_input_tokens) + amount(counts.cache_read_input_tokens)
  );
}

/** The dollars for one message. `own` is the price in the user's config. */
export function costOf(counts: Fields, model: string, own: Price | undefined): number {
  const price: ListPrice = own ?? PRICES.find(([name]) => name.test(model))?.[1] ?? OTHERWISE;
  const written = amount(counts.cache_creation_input_tokens);
  const forAnHour = Math.min(written, amount(counts.ephemeral_1h_input_tokens));
  const input =
    amount(counts.input_tokens) + (written - forAnHour) * CACHE_WRITE.fiveMinutes + forAnHour * CACHE_WRITE.oneHour;
  const cost = dollars(
    { input, cached: amount(counts.cache_read_input_tokens), output: amount(counts.output_tokens) },
    price,
  );
  return price.long && promptTokens(counts) > price.long.above ? cost * price.long.times : cost;
}
