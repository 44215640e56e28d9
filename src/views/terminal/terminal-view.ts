import { narrate, timedLine } from '../narrate.ts';
import type { OpenWatcher } from '../watcher.ts';
import { liveView } from './live-view.ts';

/** A live view on a terminal, and a line for each event anywhere else. */
export function terminalView(stream: NodeJS.WriteStream): OpenWatcher {
  return (source) => {
    const live = stream.isTTY && process.env.TERM !== 'dumb' ? liveView(stream, source) : undefined;
    return {
      event(event): void {
        const narration = live ? undefined : narrate(event, source.state);
        if (narration) stream.write(`${timedLine(event, narration)}\n`);
        live?.event?.(event);
      },
      async close(): Promise<void> {
        await live?.close?.();
        stream.write('\n');
      },
    };
  };
}
