import { narrate, timedLine } from '../narrate.ts';
import type { OpenWatcher, Watcher } from '../watcher.ts';

/** A live view on a terminal, and a line for each event anywhere else. */
export function terminalView(stream: NodeJS.WriteStream): OpenWatcher {
  return (source) => {
    const isLive = stream.isTTY && process.env.TERM !== 'dumb';
    let live: Watcher | undefined;
    // Measuring text is slow to load, and the first agent should not wait for it.
    const loading =
      isLive &&
      import('./live-view.ts').then(({ liveView }) => {
        live = liveView(stream, source);
      });
    return {
      event(event): void {
        const told = live ? undefined : narrate(event, source.state);
        if (told && !(isLive && told.tone === 'routine')) stream.write(`${timedLine(event, told)}\n`);
        live?.event?.(event);
      },
      async close(): Promise<void> {
        await loading;
        await live?.close?.();
        stream.write('\n');
      },
    };
  };
}
