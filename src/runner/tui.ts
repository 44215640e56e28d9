import { writeFileSync } from 'node:fs';
import type { Ending, TuiSpec } from '../agents/adapter.ts';
import { ofKind } from '../agents/adapters.ts';
import { mask } from '../secrets/secrets.ts';
import type { AwakeClock } from '../system/awake-clock.ts';
import type { Supervision } from '../system/supervise.ts';
import { captionOwnPane, lastKeyPress, readOwnScreen } from '../tmux/own-pane.ts';
import type { PaneLaunch } from './protocol.ts';

/** An agent's own interface in the runner's pane. It never exits by itself, and a person may be typing into it. */
export interface Tui {
  supervision: Pick<Supervision, 'env' | 'sharesTerminal'>;
  lines(): string[];
  /** Whether to end it. `over`: its turn has ended. */
  isDone(over: boolean): boolean;
  /** The ending of a session that never got past a dialog. `quit`: it exited by itself and gave no reason. */
  failedStart(quit: boolean): Promise<Ending | undefined>;
}

const CAPTION = 'If you type here, the step stays open until you /exit, detach or pause for 2 min';
const PATIENCE_MS = 2 * 60_000;
/** For a dialog that is not recognised as one. A start takes about a second. */
const START_WITHIN_MS = 30_000;
const LOOK_EVERY_MS = 500;
/** They describe the terminal that storyloop was started in. */
const OTHER_TERMINAL = ['TMUX', 'TMUX_PANE', 'TERM_PROGRAM', 'COLUMNS', 'LINES'];

export function openTui(launch: PaneLaunch, { promptFile, options }: TuiSpec, clock: AwakeClock): Tui {
  const watch = ofKind(launch.reader.kind).watchTui?.(options);
  if (!watch) throw new Error(`${launch.reader.kind} has no interactive mode.`);
  const { hasStarted, isDialog, stuckAt } = watch;
  writeFileSync(promptFile, launch.input, { mode: 0o600 });
  void captionOwnPane(CAPTION);
  const openedAt = Date.now();
  let busyAt = openedAt;
  let nextLook = 0;
  let screen = '';
  let mayEnd = false;

  // The screen is read only to find a dialog, during which no hook fires.
  async function look(over: boolean): Promise<void> {
    nextLook = Infinity;
    if (!over) screen = await readOwnScreen();
    const waits = over || isDialog(screen) || clock.elapsed() >= START_WITHIN_MS;
    mayEnd = waits && !(await isPersonTyping()) && over === hasStarted();
    nextLook = over === hasStarted() ? clock.elapsed() + LOOK_EVERY_MS : 0;
  }

  /** Someone who only watches holds nothing up. Someone who has typed gets time to read the answer, too. */
  async function isPersonTyping(): Promise<boolean> {
    const pressedAt = await lastKeyPress();
    return pressedAt >= openedAt && Date.now() - Math.max(pressedAt, busyAt) < PATIENCE_MS;
  }

  const kept = Object.entries(launch.env).filter(([name]) => !OTHER_TERMINAL.includes(name));
  return {
    supervision: { env: { ...Object.fromEntries(kept), TERM: process.env.TERM }, sharesTerminal: true },
    lines: () => watch.lines().map((line) => mask(line, launch.secrets)),
    isDone(over): boolean {
      if (hasStarted() && !over) {
        busyAt = Date.now();
        mayEnd = false;
      } else if (!mayEnd && clock.elapsed() >= nextLook) void look(over);
      return mayEnd;
    },
    async failedStart(quit): Promise<Ending | undefined> {
      if (hasStarted() || !(mayEnd || quit)) return undefined;
      return stuckAt(mayEnd ? screen : await readOwnScreen());
    },
  };
}
