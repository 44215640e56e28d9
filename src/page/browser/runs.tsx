import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { formatDuration } from '../../text/duration.ts';
import { joined } from '../../text/lists.ts';
import { formatTotalCost } from '../../views/format.ts';
import type { ListedRun } from '../../views/run-list.ts';
import type { PageRun } from '../model.ts';
import { Mark } from './parts.tsx';
import { linkToRun, useResource } from './source.ts';
import { dateOf, RUN_TONES, runName } from './words.ts';

/** The project's runs. They are read only when asked for, since that takes every journal. */
export function Runs({ own, open = false }: { own?: PageRun; open?: boolean }): VNode {
  const [isOpen, setOpen] = useState(open);
  return (
    <details class="card runs" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>All runs</summary>
      {isOpen && <RunList own={own} />}
    </details>
  );
}

function RunList({ own }: { own: PageRun | undefined }): VNode {
  const { value: runs, fault } = useResource<ListedRun[]>('/runs', `${own?.state} ${own?.tally.done} ${own?.newer}`);
  if (!runs) return <p class="empty">{fault ?? 'Reading…'}</p>;
  return (
    <ul class="notes">
      {runs.toReversed().map((each) => (
        <li key={each.run}>
          <a href={linkToRun(each.run)} aria-current={each.run === own?.id}>
            <Mark tone={each.state === 'unreadable' ? 'failed' : RUN_TONES[each.state]} /> {runName(each.run)}{' '}
            <span class="quiet">{each.state}</span>
          </a>
          {each.state === 'unreadable' ? (
            <span>{each.reason}</span>
          ) : (
            <span>
              {each.title}{' '}
              <span class="quiet">
                {joined(
                  ' · ',
                  dateOf(each.startedAt),
                  `${each.done} of ${each.total} done`,
                  formatDuration(each.usage.ms),
                  formatTotalCost(each.usage),
                )}
              </span>
            </span>
          )}
        </li>
      ))}
    </ul>
  );
}
