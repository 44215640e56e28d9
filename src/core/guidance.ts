import { stepsWith, type Task } from './state.ts';
import type { StepIn, StepState } from './step-state.ts';

const MOST_FAILURES = 3;

/**
 * Records a person's answer for the step that they `named`, or else for the first parked step, and returns the steps
 * that can go on. A step that has asked a question of its own keeps waiting for its own answer.
 */
export function takeAnswer(task: Task, text: string, named?: StepState): StepIn<'parked'>[] {
  const [first, ...others] = stepsWith(task, 'parked').filter((step) => !named || step === named);
  const wants = first?.wants;
  if (wants?.kind === 'commit message') task.commitMessage = text;
  else if (wants?.kind === 'answer') task.guidance.push({ kind: 'answer', text, question: wants.question });
  else if (first?.rule.kind === 'ask' && !wants) {
    // It was rejected with no reason, and this is the reason.
    task.guidance.push({ kind: 'rejection', text });
    first.wants = { kind: 'correction' };
    first.failure = rejection(text);
  } else if (first && !wants) task.guidance.push({ kind: 'answer', text, question: whyParked(first) });
  else task.guidance.push({ kind: 'advice', text });
  return first ? [first, ...others.filter((step) => !step.wants)] : [];
}

/**
 * Words the failures of a step as the question that a person is answering. Without them, an answer such as "that is
 * fine, leave it" would mean nothing to a later session.
 */
function whyParked({ rule, used, reason }: StepIn<'parked'>): string | undefined {
  if (used < rule.attempts) return undefined;
  const found = reason.split('\n\n', MOST_FAILURES).map((each) => each.split('\n', 1)[0]?.slice(0, 400));
  return `What is to be done, as ${rule.id} has used its attempts? ${found.join(' ')}`;
}

export function rejection(text: string): string {
  return text ? `Rejected: ${text}` : 'Rejected.';
}

/** What a person said too late for any agent to read. */
export function unreadGuidance({ guidance }: Task): string[] {
  return guidance.filter(({ kind, seen }) => kind !== 'hint' && !seen).map(({ text }) => text);
}
