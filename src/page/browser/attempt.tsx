import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { agentName } from '../../core/routes.ts';
import { formatDuration } from '../../text/duration.ts';
import { capital, formatDollars, formatTokens } from '../../views/format.ts';
import type { AttemptDetail, PageAttempt } from '../model.ts';
import { attemptPath } from '../resources.ts';
import { Diff } from './diff.tsx';
import { Badge, Mark, moveByArrows } from './parts.tsx';
import { exported, useResource } from './source.ts';
import { Text } from './text.tsx';
import { OUTCOME_TONES } from './words.ts';

const TABS = { transcript: 'Transcript', checks: 'Gate', tests: 'Tests', diff: 'Diff', prompt: 'Prompt' };
type Tab = keyof typeof TABS;

const TRANSCRIPT_EVERY_MS = 500;

const ABSENT = {
  transcript: 'Nothing was printed.',
  tests:
    'No command was run for this attempt. The checks may run beside the review, and never twice for the same code.',
  diff: 'This attempt changed no file.',
  prompt: 'This step has no prompt.',
};

export function Attempt({ attempt }: { attempt: PageAttempt }): VNode {
  const { outcome, agent, usage } = attempt;
  const everyMs = outcome === 'running' ? TRANSCRIPT_EVERY_MS : undefined;
  const { value: detail, fault } = useResource<AttemptDetail>(attemptPath(attempt.id), outcome, everyMs);
  const [tab, setTab] = useState(firstTab(attempt));
  const facts = [
    `${attempt.step}, attempt ${attempt.number}`,
    agent && agentName(agent),
    formatDuration(attempt.ms),
    usage?.tokens && `${formatTokens(usage.tokens)} tokens`,
    usage?.usd && formatDollars(usage),
  ];
  return (
    <section class="attempt" aria-label="Attempt">
      <p class="facts">
        <Badge tone={OUTCOME_TONES[outcome]}>{capital(outcome)}</Badge>
        {facts.filter(Boolean).join(' · ')}
      </p>
      <div class="tabs" role="tablist">
        {(Object.keys(TABS) as Tab[]).map((each) => (
          <button
            key={each}
            type="button"
            role="tab"
            aria-selected={each === tab}
            tabIndex={each === tab ? 0 : -1}
            onClick={() => setTab(each)}
            onFocus={() => setTab(each)}
            onKeyDown={moveByArrows}
          >
            {TABS[each]}
          </button>
        ))}
      </div>
      <div key={tab} class="sheet" role="tabpanel" aria-label={TABS[tab]}>
        {fault && <p class="empty">{fault}</p>}
        {detail && <Sheet tab={tab} detail={detail} running={outcome === 'running' || outcome === 'awaits resume'} />}
      </div>
    </section>
  );
}

function firstTab({ outcome, lane }: PageAttempt): Tab {
  if (exported?.withDetails === false) return 'checks';
  if (outcome === 'passed') return lane === 'landing' ? 'diff' : 'transcript';
  return outcome === 'running' || outcome === 'awaits resume' ? 'transcript' : 'checks';
}

function Sheet({ tab, detail, running }: { tab: Tab; detail: AttemptDetail; running: boolean }): VNode {
  if (tab === 'checks') return <Gate detail={detail} running={running} />;

  if (exported?.withDetails === false) return <p class="empty">Left out of this copy.</p>;
  const absent = <p class="empty">{running ? 'Nothing yet.' : ABSENT[tab]}</p>;
  if (tab === 'diff') return detail.change ? <Diff change={detail.change} /> : absent;
  const text = detail[tab];
  return text ? <Text text={text} follows={tab !== 'prompt'} /> : absent;
}

function Gate({ detail: { checks, reason, result }, running }: { detail: AttemptDetail; running: boolean }): VNode {
  return (
    <div class="gate">
      {reason && checks.every(({ ok }) => ok) && <pre>{reason}</pre>}
      {checks.length === 0 && (
        <p class="empty">{running ? 'The gate is judged when the work ends.' : 'No check was judged.'}</p>
      )}
      <ul>
        {checks.map(({ name, ok, evidence }, index) => (
          <li key={index}>
            <Mark tone={ok ? 'done' : 'failed'} />
            <code>{name}</code>
            <span class="quiet">{ok ? 'holds' : 'fails'}</span>
            {evidence && <pre class="evidence">{evidence}</pre>}
          </li>
        ))}
      </ul>
      {result && (
        <>
          <h3>Result</h3>
          <pre>{result}</pre>
        </>
      )}
    </div>
  );
}
