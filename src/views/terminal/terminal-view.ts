import { oneLine } from '../../text/plain.ts';
import type { OpenWatcher } from '../watcher.ts';

export function terminalView(stream: NodeJS.WriteStream): OpenWatcher {
  return ({ state }) => ({
    event(event): void {
      if (event.type !== 'attempt-ended') return;
      const attempt = state.attempts.get(event.id);
      const reason = 'reason' in event.outcome ? `: ${event.outcome.reason}` : '';
      stream.write(`${oneLine(`${attempt?.task} ${attempt?.step} ${event.outcome.kind}${reason}`)}\n`);
    },
  });
}
