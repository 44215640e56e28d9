import { clip } from '../text/plain.ts';
import { describeToolCall } from '../views/tool-call.ts';
import { steer } from './steer.ts';
import { findApproval, nameOfTarget } from './target.ts';

export default function approve(word: string | undefined, options: { json?: boolean }): Promise<void> {
  return steer(options, (state) => {
    const target = findApproval(state, word);
    const call = state.toolCalls[(target.toolCall ?? 0) - 1];
    const said = call
      ? `Approved, this once: ${clip(describeToolCall(call), 500)}`
      : `${nameOfTarget(state, target)} is approved.`;
    return { request: { type: 'approved', ...target }, said };
  });
}
