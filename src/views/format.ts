import type { Budget, Usage } from '../core/terms.ts';

export function formatDuration(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  if (seconds < 60) return `${seconds}s`;
  if (minutes < 60) return `${minutes}m ${String(seconds % 60).padStart(2, '0')}s`;
  return `${Math.floor(minutes / 60)}h ${String(minutes % 60).padStart(2, '0')}m`;
}

/** A tilde marks dollars that were worked out from tokens. */
export function formatDollars({ usd, estimated }: Pick<Usage, 'usd' | 'estimated'>): string {
  return `${estimated ? '~' : ''}$${usd.toFixed(2)}`;
}

export function formatTokens(tokens: number): string {
  if (tokens < 1000) return String(tokens);
  return tokens < 1e6 ? `${+(tokens / 1e3).toFixed(1)}k` : `${+(tokens / 1e6).toFixed(1)}M`;
}

/** A cap as `--budget` takes it. */
export function formatCap(cap: keyof Budget, amount: number): string {
  if (cap === 'usd') return `${+amount.toPrecision(6)}usd`;
  if (cap === 'tokens') return `${formatTokens(amount)}tok`;
  return amount % 3_600_000 === 0 ? `${amount / 3_600_000}h` : `${Math.ceil(amount / 60_000)}m`;
}

export function count(amount: number, one: string, many = `${one}s`): string {
  return `${amount} ${amount === 1 ? one : many}`;
}
