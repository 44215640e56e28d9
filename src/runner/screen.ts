import { startExcerpt } from '../system/excerpt.ts';

export interface Screen {
  /** The text must be plain. */
  show(text: string): void;
  flush(): void;
}

/** Writing to a terminal blocks, so of a flood only this much is shown between two flushes. */
const FRAME_SIZE = 8 * 1024;
const CTRL_C = 3;

/** Used when an agent's own interface draws in the pane. */
export const NO_SCREEN: Screen = { show() {}, flush() {} };

export function openScreen(): Screen {
  takeKeyboard();
  let frame = startExcerpt(0, FRAME_SIZE);
  return {
    show: (text) => void frame.add(text),
    flush(): void {
      const text = frame.rest();
      if (!text) return;
      frame = startExcerpt(0, FRAME_SIZE);
      process.stdout.write(text);
    },
  };
}

function takeKeyboard(): void {
  if (!process.stdin.isTTY) return;
  // In raw mode a stray Ctrl-S or Ctrl-Z cannot freeze the runner, and with it the deadlines.
  process.stdin.on('error', () => {}).setRawMode(true);
  process.stdin.on('data', (keys: Buffer) => keys.includes(CTRL_C) && process.kill(process.pid, 'SIGINT'));
}
