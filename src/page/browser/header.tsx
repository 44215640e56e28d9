import type { VNode } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { count } from '../../text/lists.ts';
import { capital } from '../../views/format.ts';
import type { PageRun } from '../model.ts';
import { Badge } from './parts.tsx';
import { canSteer, RunControls } from './run-controls.tsx';
import { exported, linkToRun } from './source.ts';
import { store, useStored } from './stored.ts';
import { dateOf, RUN_TONES, runName } from './words.ts';

export function Header({ run, attemptsRunning }: { run: PageRun; attemptsRunning: boolean }): VNode {
  const facts = [
    runName(run.id),
    dateOf(run.startedAt),
    run.branch && `to ${run.branch}`,
    count(run.jobs, 'job'),
    run.state !== 'done' && run.phase,
  ];
  const kind = exported
    ? `Exported copy, as of ${dateOf(exported.at)}`
    : !run.steerable && 'An earlier run, to read only';
  // Agents outlive a controller that died, so an interrupted run may still have some to stop.
  const stoppable = run.controlled ? run.state !== 'done' && run.state !== 'skipped' : attemptsRunning;
  return (
    <header class="top">
      <div class="bar">
        <svg class="logo" viewBox="0 0 16 16" aria-hidden="true">
          <rect width="16" height="16" rx="4" />
          <path d="M12 8a4 4 0 1 1-4-4" />
        </svg>
        <strong>storyloop</strong>
        <span class="project">{run.project}</span>
        {run.newer && !exported && (
          <a class="newer" href={linkToRun(run.newer)}>
            {runName(run.newer)} is newer: open it
          </a>
        )}
        <ThemeButton />
      </div>
      <div class="heading">
        <div>
          <h1 tabIndex={-1}>{run.title}</h1>
          <p>
            <span role="status">
              <Badge tone={RUN_TONES[run.state]}>{run.stopping ? 'Stopping' : capital(run.state)}</Badge>
            </span>
            {[...facts, kind].filter(Boolean).join(' · ')}
          </p>
        </div>
        {canSteer(run) && (stoppable || run.stopping) && <RunControls run={run} />}
      </div>
    </header>
  );
}

function ThemeButton(): VNode {
  const chosen = useStored('theme');
  useLayoutEffect(() => {
    document.documentElement.style.colorScheme = chosen;
  }, [chosen]);
  const dark = chosen ? chosen === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  const other = dark ? 'light' : 'dark';

  return (
    <button type="button" class="icon" aria-label={`Use the ${other} theme`} onClick={() => store('theme', other)}>
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <circle cx="8" cy="8" r="6" />
        <path d="M8 2a6 6 0 0 1 0 12z" fill="currentColor" />
      </svg>
    </button>
  );
}
