import { rmSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { openLifeline } from '../../system/lifeline.ts';
import { IDLE } from '../../tmux/names.ts';
import { nameOwnWindow } from '../../tmux/own-pane.ts';
import { runAttempt } from './attempt.ts';
import { type Assignment, READY_AGAIN } from './job.ts';
import { NO_SCREEN, openScreen } from './screen.ts';

const SIGNALS = { SIGINT: 'stop', SIGQUIT: 'stop', SIGHUP: 'hangup', SIGTERM: 'hangup' } as const;

/** Makes attempts until the controller hangs up or a signal comes. An attempt that has begun always gets its record. */
export async function serve(address: string): Promise<void> {
  openLifeline();
  // After a hangup there is no terminal, and the record must still be written.
  process.stdout.on('error', () => {});
  const controller = connect(address).on('error', () => {});
  const dismissal = new AbortController();
  const { signal } = dismissal;
  for (const [name, reason] of Object.entries(SIGNALS)) process.on(name, () => dismissal.abort(reason));
  try {
    for (let next = await receive(controller, signal); next; next = await receive(controller, signal)) {
      nameOwnWindow(next.job.title);
      await runAttempt(next, { screen: next.job.tui ? NO_SCREEN : openScreen(), signal });
      // An agent's own interface leaves the terminal in a state that we do not know.
      if (next.job.tui || signal.aborted) break;
      nameOwnWindow(IDLE);
      controller.write(READY_AGAIN);
    }
  } catch (error) {
    controller.write((error as Error).message);
  }
  controller.destroy();
  // The controller removes it as soon as we connect, unless it died first.
  rmSync(address, { force: true });
}

/** Undefined if the controller goes away first, or the signal is raised. */
function receive(controller: Socket, signal: AbortSignal): Promise<Assignment | undefined> {
  return new Promise((resolve) => {
    let text = '';
    const settle = (assignment?: Assignment): void => {
      controller.off('data', hear).off('close', giveUp);
      signal.removeEventListener('abort', giveUp);
      resolve(assignment);
    };
    const giveUp = (): void => settle();
    const hear = (chunk: string): void => {
      text += chunk;
      if (chunk.endsWith('\n')) settle(JSON.parse(text));
    };
    controller.setEncoding('utf8').on('data', hear).on('close', giveUp);
    signal.addEventListener('abort', giveUp);
    if (controller.destroyed) giveUp();
  });
}
