import type { VNode } from 'preact';
import type { Cap } from '../../core/terms.ts';
import { formatDuration } from '../../text/duration.ts';
import { joined } from '../../text/lists.ts';
import { capital, formatDollars, formatRoughly, formatTokens, formatWeekly } from '../../views/format.ts';
import type { PageRun } from '../model.ts';
import { Mark, Meter, Tally } from './parts.tsx';
import { exported } from './source.ts';
import { dollarsOf } from './words.ts';

export function Overview({ run }: { run: PageRun }): VNode {
  const { usage, work, estimate } = run;
  const { unit, noun, total, done, running, parked, skipped, leftMs } = run.tally;
  const waiting = total - done - running - parked - skipped;
  const counts = { done, running, [unit === 'call' ? 'failed' : 'parked']: parked, skipped, waiting };
  const cap = (kind: Cap, format: (amount: number) => string): string => {
    const amount = run.budget[kind];
    return amount === undefined ? '' : ` of ${format(amount)}`;
  };
  const tokens = usage.tokens > 0 && `${formatTokens(usage.tokens)}${cap('tokens', formatTokens)} tokens`;
  const unreported = usage.unknown && (usage.usd > 0 ? 'an agent reports no cost' : 'no agent reports it');
  return (
    <section class="card overview" aria-label="Overview">
      <dl>
        <div class="progress">
          <dt>{capital(noun)} done</dt>
          <dd class="figure">
            {done}
            <small> of {total}</small>
            <Meter counts={counts} />
          </dd>
          <dd>
            <Tally counts={counts} />
          </dd>
        </div>
        <Figure
          name={usage.unknown && usage.usd > 0 ? 'Cost, at least' : 'Cost'}
          value={usage.usd > 0 ? formatDollars(usage) : capital(dollarsOf(usage))}
          cap={cap('usd', (usd) => formatDollars({ usd }))}
          note={joined('\n', tokens, unreported) || 'none reported'}
        />
        <Figure
          name="Time"
          value={formatDuration(usage.ms)}
          cap={cap('ms', formatDuration)}
          note={joined(
            '\n',
            `${formatDuration(work.total.ms)} of work`,
            leftMs !== undefined && `about ${formatRoughly(leftMs)} left`,
          )}
        />
        <Figure name="Attempts" value={String(work.total.attempts)} note={`${work.total.failed} failed`} />
      </dl>
      {estimate && <p class="resting quiet">{estimate}</p>}
      {run.weekly.map((each) => (
        <p key={each.agent} class="resting">
          {formatWeekly(each, run.budget.weekly)}.
          {each.resetsAt && ` It resets on ${new Date(each.resetsAt).toLocaleString()}.`}
        </p>
      ))}
      {run.resting.map(({ agent, until }) => (
        <p key={agent} class="resting">
          <Mark tone="waiting" /> {agent} is at its usage limit until {new Date(until).toLocaleString()}
          {run.controlled && !exported && ` (${formatDuration(until - Date.now())} to go)`}
        </p>
      ))}
    </section>
  );
}

function Figure({ name, value, cap, note }: { name: string; value: string; cap?: string; note: string }): VNode {
  return (
    <div>
      <dt>{name}</dt>
      <dd class="figure">
        {value}
        <small>{cap}</small>
      </dd>
      <dd>{note}</dd>
    </div>
  );
}
