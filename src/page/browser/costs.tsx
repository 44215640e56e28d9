import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Cap } from '../../core/terms.ts';
import { formatDuration } from '../../text/duration.ts';
import { formatTokens } from '../../views/format.ts';
import type { Cost } from '../../views/ledger.ts';
import type { Snapshot } from '../model.ts';
import { Card, useFirst } from './parts.tsx';
import { linkTo } from './selection.ts';
import { dollarsOf } from './words.ts';

interface Row extends Cost {
  name: string;
  number?: string;
  href?: string;
}

const MOST_ROWS = 8;
const COLUMNS: [Cap, string][] = [
  ['ms', 'time'],
  ['tokens', 'tokens'],
  ['usd', 'cost'],
];

export function Costs({ snapshot: { run, tasks } }: { snapshot: Snapshot }): VNode | null {
  const { total, byAgent, byStep } = run.work;
  if (total.attempts === 0) return null;
  const byTask = tasks
    .filter(({ usage, steps }) => usage.ms > 0 && !steps.some(({ kind }) => kind === 'script'))
    .map(({ key, number, title, usage }) => ({ name: title, number, href: linkTo(key), ...usage }));
  return (
    <div class="columns">
      {tasks.length > 1 && <Table by={run.tally.unit === 'story' ? 'story' : 'task'} rows={byTask} />}
      <div>
        {byAgent.length > 0 && <Table by="agent" rows={byAgent} />}
        {byStep.length > 1 && <Table by="step" rows={byStep} />}
      </div>
    </div>
  );
}

function Table({ by, rows }: { by: string; rows: Row[] }): VNode {
  const [chosen, setChosen] = useState<Cap>();
  // An agent that reports no usage still takes time.
  const measure = chosen ?? (rows.some(({ usd }) => usd > 0) ? 'usd' : 'ms');
  const sorted = rows.toSorted((a, b) => b[measure] - a[measure]);
  const most = sorted[0]?.[measure] || 1;
  const [shown, more] = useFirst(sorted, MOST_ROWS);
  return (
    <Card title={`Cost by ${by}`}>
      <table>
        <thead>
          <tr>
            <th>{by}</th>
            <td class="share" />
            {COLUMNS.map(([cap, label]) => (
              <th key={cap} aria-sort={cap === measure ? 'descending' : undefined}>
                <button type="button" title={`Sort by ${label}`} onClick={() => setChosen(cap)}>
                  {label}
                </button>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((row) => (
            <tr key={row.href ?? row.name}>
              <th scope="row">
                <a href={row.href}>
                  {row.number && <span class="id">{row.number}</span>} {row.name}
                </a>
              </th>
              <td class="share">
                <span style={{ width: `${(100 * row[measure]) / most}%` }} />
              </td>
              <td>{formatDuration(row.ms)}</td>
              <td>{row.tokens > 0 ? formatTokens(row.tokens) : '–'}</td>
              <td>{dollarsOf(row)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </Card>
  );
}
