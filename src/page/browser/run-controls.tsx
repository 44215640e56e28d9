import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { PageRun } from '../model.ts';
import { ActionButton, useAsking } from './gestures.tsx';
import { exported } from './source.ts';

export function canSteer(run: PageRun): boolean {
  return run.steerable && !exported;
}

export function RunControls({ run }: { run: PageRun }): VNode {
  const { busy, ask, refusal } = useAsking();
  const stop = (): unknown => confirm('End the running attempts now? Their work is kept.') && ask({ type: 'stopped' });
  return (
    <fieldset class="controls" aria-label="Steer the run">
      {refusal}
      {run.state === 'running' && (
        <ActionButton
          title="Let running attempts finish, and start no more"
          disabled={busy}
          onPress={() => ask({ type: 'paused' })}
        >
          Pause
        </ActionButton>
      )}
      <ActionButton title="End running attempts now" disabled={busy || run.stopping} onPress={stop}>
        {run.stopping ? 'Stopping…' : 'Stop'}
      </ActionButton>
    </fieldset>
  );
}

export function ResumeControls({ run }: { run: PageRun }): VNode {
  const { busy, ask, refusal } = useAsking();
  const [typed, setTyped] = useState<string>();
  const budget = run.state === 'out of budget' ? (typed ?? run.suggestedBudget) : undefined;
  const resume = (): unknown => ask({ type: 'resumed', budget });
  return (
    <fieldset class="controls">
      {budget !== undefined && (
        <label>
          New budget{' '}
          <input
            size={8}
            value={budget}
            onInput={(event) => setTyped(event.currentTarget.value)}
            onKeyDown={(event) => event.key === 'Enter' && !event.repeat && resume()}
          />
        </label>
      )}
      <ActionButton primary disabled={busy} onPress={resume}>
        {busy ? 'Resuming…' : 'Resume'}
      </ActionButton>
      {refusal}
    </fieldset>
  );
}
