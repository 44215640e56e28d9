import { setMaxListeners } from 'node:events';
import { mkdirSync } from 'node:fs';
import type { Socket } from 'node:net';
import { resolve } from 'node:path';
import { programPath } from '../installation.ts';
import { revealWindow } from '../tmux/windows.ts';
import { hasBegun, requestStop } from './runner/folder.ts';
import { follow, type Listeners } from './runner/follow.ts';
import { type Assignment, type ExitRecord, type Job, READY_AGAIN } from './runner/job.ts';
import { openReserve } from './runner/reserve.ts';

export { readProgress, requestStop } from './runner/folder.ts';

export interface Panes {
  /**
   * Launches the attempt in this folder, or adopts it if it has begun; its agent is never started twice.
   * Undefined means interrupted: the runner is gone and left no record.
   */
  run(dir: string, makeJob: () => Promise<Job>, on: Listeners): Promise<ExitRecord | undefined>;
  stop(dir: string): void;
  hasBegun(dir: string): boolean;
  /** Starts runners ahead of that many launches. From then on, one is always kept waiting. */
  warmUp(wanted?: number): void;
  /** Ends the waiting runners. Attempts go on, to be adopted later, and their `run` never settles. */
  close(): Promise<void>;
}

export interface PanesOptions {
  /** The path of runner.js, where it is not beside this code. */
  runner?: string;
}

const LAUNCH_TRIES = 4;
const SHOW_AFTER_MS = 40;

export function openPanes(socket: string, { runner: program = programPath('runner') }: PanesOptions = {}): Panes {
  const closing = new AbortController();
  const { signal } = closing;
  setMaxListeners(0, signal);
  const reserve = openReserve(socket, program);

  async function launch(assignment: Assignment, on: Listeners): Promise<ExitRecord | undefined> {
    let complaint = '';
    for (let tried = 0; tried < LAUNCH_TRIES; tried++) {
      const runner = await reserve.take(assignment.job);
      if (!runner) continue;
      const answered = assign(runner.connection, assignment);
      // The window is only for show, so the agent gets the processor first.
      const showing = setTimeout(() => {
        if (!runner.revealed) void revealWindow(socket, runner.pane).catch(() => {});
        runner.revealed = true;
        reserve.fill();
      }, SHOW_AFTER_MS);
      void answered.then((answer) => {
        clearTimeout(showing);
        if (answer === READY_AGAIN) reserve.putBack(runner);
        else reserve.fill();
      });
      const record = await follow(assignment.dir, { on, signal, answered });
      if (hasBegun(assignment.dir)) return record;
      complaint = await answered;
    }
    throw new Error(`The runner ${program} did not start in tmux. ${complaint}`.trim());
  }

  return {
    async run(folder, makeJob, on): Promise<ExitRecord | undefined> {
      const dir = resolve(folder);
      if (hasBegun(dir)) return follow(dir, { on, signal });
      mkdirSync(dir, { recursive: true, mode: 0o700 });
      reserve.fill();
      return launch({ dir, job: await makeJob() }, on);
    },
    stop: requestStop,
    hasBegun,
    warmUp: reserve.fill,
    close(): Promise<void> {
      closing.abort();
      return reserve.close();
    },
  };
}

/** Resolves with what the runner had to say, once it is ready for more or has gone. */
function assign(connection: Socket, assignment: Assignment): Promise<string> {
  return new Promise((resolve) => {
    let said = '';
    const hear = (text: string): void => {
      said += text;
      if (said === READY_AGAIN) settle();
    };
    const settle = (): void => {
      connection.off('data', hear).off('close', settle);
      resolve(said);
    };
    connection.setEncoding('utf8').on('data', hear).on('close', settle);
    if (connection.destroyed) settle();
    connection.unref().write(`${JSON.stringify(assignment)}\n`);
  });
}
