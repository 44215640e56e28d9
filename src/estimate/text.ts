import type { Budget, Cap } from '../core/terms.ts';
import { count, joined, someOf } from '../text/lists.ts';
import { formatCap, formatRoughly, formatTokens } from '../views/format.ts';
import type { Estimate, Range } from './estimate.ts';

const FEW_STORIES = 5;

/** What `plan` says of time and cost. `nameOf` gives a story's short name. */
export function estimateText(estimate: Estimate | undefined, budget: Budget, nameOf: (key: string) => string): string {
  if (!estimate) {
    const cannot = Object.keys(budget).length > 0 ? ', so it is not known how far the budget would go' : '';
    return `No estimate of time or cost: no stored run of this project has landed a story${cannot}.`;
  }
  const { ms, usd, tokens, basis, unmeasured, newAgents } = estimate;
  const cost = usd ? rangeText(usd, roughDollars) : tokens && `${rangeText(tokens, roughTokens)} tokens`;
  const from = `from ${basis < FEW_STORIES ? 'only ' : ''}${count(basis, 'earlier story', 'earlier stories')}`;
  return joined(
    '\n',
    `Estimate: ${joined(' and ', rangeText(ms, formatRoughly), cost ?? undefined)}, ${from}.`,
    !cost && 'Their agents reported no cost.',
    unmeasured.length > 0 && `It leaves out ${someOf(unmeasured)}, for which the earlier runs have no figures.`,
    newAgents.length > 0 && `It takes ${someOf(newAgents)} to do as the earlier agents did.`,
    ...budgetLines(estimate, budget, nameOf),
  );
}

function budgetLines(estimate: Estimate, budget: Budget, nameOf: (key: string) => string): string[] {
  const caps = (['usd', 'tokens', 'ms'] as const).filter((cap) => budget[cap] !== undefined);
  const named = (wanted: Cap[]): string[] => wanted.map((cap) => formatCap(cap, budget[cap] ?? 0));
  const unknown = [...named(caps.filter((cap) => !estimate[cap])), ...(budget.weekly ? [`${budget.weekly}%`] : [])];
  const known = named(caps.filter((cap) => estimate[cap])).join(' and ');
  return [
    ...(estimate.reach ? [`A budget of ${known} ${reachText(estimate.reach, estimate.stories, nameOf)}.`] : []),
    ...(unknown.length > 0 ? [`The earlier runs do not show how far ${unknown.join(' or ')} would go.`] : []),
  ];
}

function reachText(
  { stories, first }: NonNullable<Estimate['reach']>,
  total: number,
  nameOf: (key: string) => string,
): string {
  if (stories.low === total) return `should be enough for ${total === 1 ? 'it' : `all ${total}`}`;
  if (stories.high === 0) return 'would probably run out before any story lands';
  if (total === 1) return 'may or may not be enough for it';
  const start = first.length > 0 ? `, starting with ${someOf(first.map(nameOf), 6)}` : '';
  return `would land ${rangeText(stories, String)} of the ${total} stories${start}`;
}

function rangeText({ low, high }: Range, format: (amount: number) => string): string {
  return [...new Set([format(low), format(high)])].join(' to ');
}

function roughDollars(usd: number): string {
  return usd < 10 ? `$${Number(usd.toPrecision(2)).toFixed(2)}` : `$${Number(usd.toPrecision(2))}`;
}

function roughTokens(tokens: number): string {
  return formatTokens(Math.round(Number(tokens.toPrecision(2))));
}
