import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { Action } from '../actions.ts';
import type { Offer, PageNeed, PageRun, Steering } from '../model.ts';
import { useDraft } from './drafts.ts';
import { ActionButton, useAsking, useFocusKept } from './gestures.tsx';
import { canSteer } from './run-controls.tsx';
import { exported } from './source.ts';

const LABELS: Record<NonNullable<Steering['takes']>, string> = {
  answer: 'Your answer or guidance',
  guidance: 'Guidance for the next attempt',
  reason: 'Why you reject it (optional)',
  change: 'What should change',
  more: 'More for the rework (optional)',
  'commit message': 'The commit message',
  wish: 'What should change in this story',
};

const UNDO_CHOICES = {
  '': 'this story',
  'with-dependents': 'with those that need it',
  alone: 'and leave those that need it',
};

/** What a person can do about a task, or about one of its needs. Typed words are either sent or kept. */
export function TaskControls(props: {
  run: PageRun;
  task: string;
  need?: PageNeed;
  steering?: Steering;
}): VNode | null {
  const { run, task, need, steering } = props;
  const [text, setText] = useDraft(run, task, need);
  const isOpen = steering !== undefined && (canSteer(run) || (steering.takes === 'wish' && !exported));
  return (
    <>
      {isOpen && <Controls steering={steering} isNeed={need !== undefined} text={text} setText={setText} />}
      {text && !(isOpen && steering.takes) && !exported && (
        <p class="unsent">
          <span>
            <strong>Not sent:</strong> {text}
          </span>
          <ActionButton disabled={false} onPress={() => setText('')}>
            Discard
          </ActionButton>
        </p>
      )}
    </>
  );
}

function Controls(props: { steering: Steering; isNeed: boolean; text: string; setText(text: string): void }): VNode {
  const { steering, isNeed, text, setText } = props;
  const { target, name, offers, restarts, takes } = steering;
  const { busy, ask, refusal } = useAsking();
  const [chosenStep, setFrom] = useState('');
  const [dependents, setDependents] = useState<keyof typeof UNDO_CHOICES>('');
  const from = restarts.includes(chosenStep) ? chosenStep : undefined;
  const words = (takes && text.trim()) || undefined;
  const whole = { task: target.task, seen: target.seen };
  const has = (offer: Offer): boolean => offers.includes(offer);

  const perform = async (action: Action, question?: string): Promise<void> => {
    if (question && !confirm(question)) return;
    const sendsWords = words !== undefined && 'text' in action;
    const aside = words && !sendsWords ? 'What you typed was not sent, and is kept.' : undefined;
    if ((await ask(action, aside)) && sendsWords) setText('');
  };
  // The key includes the need, so a button for a new need is mounted anew and ignores clicks for its first moment.
  const button = (
    label: string,
    action: Action | undefined,
    more: { primary?: boolean; question?: string } = {},
  ): VNode => (
    <ActionButton
      key={`${label} ${target.seen}`}
      primary={more.primary}
      disabled={busy || !action}
      onPress={() => action && perform(action, more.question)}
    >
      {label}
    </ActionButton>
  );

  const retry: Action = { type: 'retried', ...(from ? whole : target), from, text: words };
  const mend: Action = { type: 'retried', ...target, text: words };
  const answer: Action | undefined = words ? { type: 'answered', ...target, text: words } : undefined;
  const rework: Action | undefined = words ? { type: 'rework', task: target.task, text: words } : undefined;
  const byKey = has('answer') ? answer : has('mend') ? mend : has('rework') ? rework : undefined;
  return (
    <fieldset class="controls" aria-label={`Steer ${name}`} aria-busy={busy}>
      {takes && <Words label={LABELS[takes]} {...{ text, setText, busy }} onSend={() => byKey && perform(byKey)} />}
      {has('answer') && button(isNeed ? 'Answer' : 'Send', answer, { primary: true })}
      {has('mend') && button('Rework', mend, { primary: true })}
      {has('rework') && button('Rework', rework, { primary: true })}
      {has('approve') && button('Approve', { type: 'approved', ...target }, { primary: true })}
      {has('approve') && button('Reject', { type: 'rejected', ...target, text: words ?? '' })}
      {(has('retry') || restarts.length > 0) && (
        <span class="joined">
          {button('Retry', from || has('retry') ? retry : undefined)}
          <select
            aria-label="Step to retry from"
            value={from ?? ''}
            onInput={(event) => setFrom(event.currentTarget.value)}
          >
            <option value="">{has('retry') ? 'this step' : 'from…'}</option>
            {restarts.map((step) => (
              <option key={step} value={step}>
                from {step}
              </option>
            ))}
          </select>
        </span>
      )}
      {has('start over') &&
        button(
          'Start over',
          { type: 'retried', ...whole, fresh: true, text: words },
          {
            question: `Start ${target.task} over? Its work is set aside, and it begins again from its first step.`,
          },
        )}
      {has('skip step') &&
        button(
          'Skip',
          { type: 'skipped', ...target },
          { question: `Skip ${name}? The steps after it go on without it.` },
        )}
      {has('skip') &&
        button(
          'Skip',
          { type: 'skipped', ...whole },
          {
            question: `Skip all of ${target.task}? Its work is kept, and what needs it will go on without it. What is built on it waits for your retry.`,
          },
        )}
      {has('undo') && (
        <span class="joined">
          {button(
            'Undo',
            { type: 'undo', task: target.task, dependents: dependents || undefined },
            {
              question: `Undo ${name}${dependents && ` ${UNDO_CHOICES[dependents]}`}? A new commit takes its work back, and it returns to the backlog.`,
            },
          )}
          <select
            aria-label="What to undo"
            value={dependents}
            onInput={(event) => setDependents(event.currentTarget.value as typeof dependents)}
          >
            {Object.entries(UNDO_CHOICES).map(([value, label]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </select>
        </span>
      )}
      {busy && takes === 'wish' && <span class="reply">Starting. The project's checks are tried first.</span>}
      {refusal}
    </fieldset>
  );
}

function Words(props: {
  label: string;
  text: string;
  busy: boolean;
  setText(text: string): void;
  onSend(): void;
}): VNode {
  const box = useRef<HTMLTextAreaElement>(null);
  useFocusKept(box);
  return (
    <textarea
      ref={box}
      rows={1}
      aria-label={props.label}
      placeholder={props.label}
      value={props.text}
      readOnly={props.busy}
      onInput={(event) => props.setText(event.currentTarget.value)}
      onKeyDown={(event) =>
        event.key === 'Enter' && (event.ctrlKey || event.metaKey) && !event.repeat && props.onSend()
      }
    />
  );
}
