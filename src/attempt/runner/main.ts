// `runner.js serve SOCKET` waits in a pane for one assignment from the controller, and carries it out.
// `runner.js end TREES` ends the process trees of an owner that has died.
import { rmSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { openLifeline } from '../../system/lifeline.ts';
import { endTree, type Tree } from '../../system/process-tree.ts';
import { runAttempt } from './attempt.ts';
import type { Assignment } from './job.ts';
import { NO_SCREEN, openScreen } from './screen.ts';

const [mode, argument = ''] = process.argv.slice(2);
if (mode === 'serve') await serve(argument);
if (mode === 'end') await Promise.all((JSON.parse(argument) as Tree[]).map(endTree));
process.exit();

async function serve(address: string): Promise<void> {
  openLifeline();
  const controller = connect(address).on('error', () => {});
  const assignment = await receive(controller);
  // The controller removes it as soon as we connect, unless it died first.
  if (!assignment) return rmSync(address, { force: true });
  try {
    await runAttempt(assignment, assignment.job.tui ? NO_SCREEN : openScreen());
  } catch (error) {
    controller.write((error as Error).message);
  }
  controller.destroy();
}

/** Undefined if the controller goes away first. */
function receive(controller: Socket): Promise<Assignment | undefined> {
  return new Promise((resolve) => {
    let text = '';
    controller.setEncoding('utf8').on('data', (chunk: string) => {
      text += chunk;
      if (chunk.endsWith('\n')) resolve(JSON.parse(text));
    });
    controller.on('close', () => resolve(undefined));
  });
}
