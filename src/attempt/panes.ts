import { setMaxListeners } from 'node:events';
import { mkdirSync } from 'node:fs';
import type { Socket } from 'node:net';
import { resolve } from 'node:path';
import { programPath } from '../installation.ts';
import { revealWindow } from '../tmux/windows.ts';
import { hasBegun, requestStop } from './runner/folder.ts';
import { follow, type Listeners } from './runner/follow.ts';
import type { Assignment, ExitRecord, Job } from './runner/job.ts';
import { type Runner, startRunner } from './runner/start.ts';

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
const MOST_SPARES = 4;

export function openPanes(socket: string, { runner: program = programPath('runner') }: PanesOptions = {}): Panes {
  const closing = new AbortController();
  const { signal } = closing;
  setMaxListeners(0, signal);
  const spares: Promise<Runner | undefined>[] = [];
  let justEnded = 0;

  function warmUp(wanted = 1): void {
    // If this fails, the launch starts a runner of its own and reports why it cannot.
    while (!signal.aborted && spares.length < Math.min(wanted, MOST_SPARES))
      spares.push(startRunner(socket, program).catch(() => undefined));
  }

  async function takeRunner(): Promise<Runner | undefined> {
    justEnded = Math.max(0, justEnded - 1);
    const runner = await spares.shift();
    return runner?.connection.writable ? runner : startRunner(socket, program);
  }

  async function launch(assignment: Assignment, on: Listeners): Promise<ExitRecord | undefined> {
    let complaint = '';
    for (let tried = 0; tried < LAUNCH_TRIES; tried++) {
      const runner = await takeRunner();
      if (!runner) continue;
      const disconnected = assign(runner.connection, assignment);
      // The window is only for show, so the agent gets the processor first.
      const showing = setTimeout(() => {
        void revealWindow(socket, runner.pane, assignment.job.title).catch(() => {});
        warmUp();
      }, SHOW_AFTER_MS);
      const record = await follow(assignment.dir, { on, signal, disconnected });
      clearTimeout(showing);
      // Agents that end together are followed by attempts that start together. Their runners start during the gates.
      warmUp(++justEnded);
      if (hasBegun(assignment.dir)) return record;
      complaint = await disconnected;
    }
    throw new Error(`The runner ${program} did not start in tmux. ${complaint}`.trim());
  }

  return {
    async run(folder, makeJob, on): Promise<ExitRecord | undefined> {
      const dir = resolve(folder);
      if (hasBegun(dir)) return follow(dir, { on, signal });
      mkdirSync(dir, { recursive: true, mode: 0o700 });
      warmUp();
      return launch({ dir, job: await makeJob() }, on);
    },
    stop: requestStop,
    hasBegun,
    warmUp,
    async close(): Promise<void> {
      closing.abort();
      for (const spare of await Promise.all(spares)) spare?.connection.destroy();
    },
  };
}

/** Resolves, when the connection closes, with what the runner had to say: nothing, unless it failed. */
function assign(connection: Socket, assignment: Assignment): Promise<string> {
  return new Promise((done) => {
    let said = '';
    connection.setEncoding('utf8').on('data', (text: string) => {
      said += text;
    });
    connection.on('close', () => done(said));
    if (connection.destroyed) done(said);
    connection.unref().write(`${JSON.stringify(assignment)}\n`);
  });
}
