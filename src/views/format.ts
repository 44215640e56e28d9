import type { Cap, Usage } from '../core/terms.ts';
import { formatDuration } from '../text/duration.ts';
import { joined } from '../text/lists.ts';

/** A tilde marks dollars that were worked out from tokens. */
export function formatDollars({ usd, estimated }: Pick<Usage, 'usd' | 'estimated'>): string {
  return `${estimated ? '~' : ''}$${usd.toFixed(2)}`;
}

export function formatTokens(tokens: number): string {
  if (tokens < 1000) return String(tokens);
  return tokens < 1e6 ? `${+(tokens / 1e3).toFixed(1)}k` : `${+(tokens / 1e6).toFixed(1)}M`;
}

/** The units that `--budget` takes, largest first. */
const CAP_UNITS: Record<Exclude<Cap, 'usd'>, Record<string, number>> = {
  tokens: { Mtok: 1e6, ktok: 1e3, tok: 1 },
  ms: { h: 3_600_000, m: 60_000, s: 1000, ms: 1 },
};

/** A cap as `--budget` takes it, and never rounded. */
export function formatCap(cap: Cap, amount: number): string {
  if (cap === 'usd') return `${+amount.toPrecision(12)}usd`;
  const fits = (size: number): boolean => amount >= size && amount % (cap === 'tokens' ? size / 10 : size) === 0;
  const units = Object.entries(CAP_UNITS[cap]);
  const [unit, size] = units.find(([, size]) => size === 1 || fits(size)) ?? ['', 1];
  return `${amount / size}${unit}`;
}

/** Dollars where they are known, else tokens. Empty for an agent that reports neither. */
export function formatCost(usage: Usage & { unknown?: boolean }): string {
  if (usage.usd > 0) return `${usage.unknown ? 'at least ' : ''}${formatDollars(usage)}`;
  return usage.tokens > 0 ? `${formatTokens(usage.tokens)} tok` : '';
}

/** For a total, where saying nothing would read as free. */
export function formatTotalCost(usage: Usage & { unknown?: boolean }): string {
  return formatCost(usage) || (usage.unknown ? 'cost unknown' : '');
}

/** For an estimate, which should not look more exact than it is. */
export function formatRoughly(ms: number): string {
  if (ms < 55_000) return `${Math.max(1, Math.ceil(ms / 5000)) * 5}s`;
  return ms < 3_570_000 ? `${Math.round(ms / 60_000)}m` : formatDuration(Math.round(ms / 300_000) * 300_000);
}

export function formatClock(epochMs: number): string {
  return new Date(epochMs).toTimeString().slice(0, 8);
}

/** Rows as lines. The last column is not padded, so that it alone may hold characters of any width. */
export function alignRight(rows: string[][]): string[] {
  const widths: number[] = [];
  for (const row of rows) for (const [at, cell] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, cell.length);
  return rows.map((row) =>
    joined('  ', ...row.map((cell, at) => (at === row.length - 1 ? cell : cell.padStart(widths[at] ?? 0)))),
  );
}

/** `percent` is undefined for an agent that does not report it. */
export function formatWeekly(
  { agent, percent }: { agent: string; percent?: number },
  budget: number | undefined,
): string {
  if (percent === undefined)
    return `${agent} does not report a weekly allowance${budget ? `, so the budget of ${budget}% does not hold for it` : ''}`;
  return `${agent} has used ${percent}% of its weekly allowance${budget ? ` (budget ${budget}%)` : ''}`;
}

export function capital(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** A story's number, or the key of a task that has none. */
export function shortName({ number, key }: { number?: string; key: string }): string {
  return number ?? key;
}
