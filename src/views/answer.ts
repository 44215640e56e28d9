import { correctionBefore } from '../core/correction.ts';
import { stepsWith, type Task } from '../core/state.ts';
import { shellWord } from '../text/plain.ts';
import { gist } from './explain.ts';

/** What an answer to this task, or to the `named` step of it, will bring about. */
export function whatComesOfAnswer(task: Task, named?: { step: string; name: string }): string {
  const key = named?.name ?? task.plan.key;
  const parked = stepsWith(task, 'parked');
  const [first, ...others] = named ? parked.filter(({ rule }) => rule.id === named.step) : parked;
  if (first?.wants?.kind === 'commit message') return `${key} will be committed with that message.`;
  if (first?.rule.kind === 'ask')
    return correctionBefore(task, first.rule.id)
      ? `${key} will be reworked with your words, and then you will be asked again.`
      : `No agent has worked before ${first.rule.id}, so nothing is reworked. You will be asked again.`;
  if (!first && !named && stepsWith(task, 'asking').length > 0)
    return `${key} waits for approval, so no agent will read this unless you reject it: storyloop reject ${shellWord(key)} "…"`;
  const said = `The next attempt at ${key} will be given your answer.`;
  const next = others.find(({ wants }) => wants?.kind === 'answer');
  return next ? `${said} Its ${next.rule.id} step has a question too: ${gist(next.reason)}` : said;
}
