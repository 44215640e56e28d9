import { servedBy, type Task } from '../../core/state.ts';
import type { StepState } from '../../core/step-state.ts';
import type { Guidance } from '../../core/terms.ts';
import { oneLine } from '../../text/plain.ts';

/** As an item of a prompt's list. */
export function forPrompt({ kind, text, question }: Guidance): string {
  const said = question === undefined ? text : `Asked: ${question.trim()}\nAnswered: ${text}`;
  return (kind === 'rejection' ? `A person rejected the work: ${text}` : said).replace(/\n(?=.)/g, '\n  ');
}

/** What people have said, as lines for the story file. On one line, no part of it can be taken for a task or a heading. */
export function forStoryFile(guidance: Guidance[]): string[] {
  return guidance.flatMap(({ kind, text, question }) => {
    if (kind === 'hint') return [];
    if (question !== undefined) return oneLine(`Asked: ${question} Answered: ${text}`);
    return oneLine(`${kind === 'rejection' ? 'Rejected' : 'Guidance'}: ${text}`);
  });
}

/** A repair step is told what it is to repair, and after that why its own last attempt failed. Triage is told all. */
export function failureFor(task: Task, step: StepState): string {
  const served = servedBy(task, step.rule.id);
  // A person's reason is guidance, and not a program's output.
  const toRepair = served?.rule.kind === 'ask' ? '' : (served?.evidence?.forRepair ?? served?.failure);
  return [step.rule.role === 'triage' ? served?.failure : toRepair, ownFailure(step)].filter(Boolean).join('\n\n');
}

export function ownFailure({ rule, evidence, failure = '' }: StepState): string {
  return rule.repair === undefined ? failure : (evidence?.afterRepair ?? failure);
}
