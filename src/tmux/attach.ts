import { execa } from 'execa';
import { UserError } from '../problem.ts';
import { SESSION, tmux, tmuxArguments, tmuxEnvironment } from './server.ts';

/** Shows the newest window, or the newest whose title starts with `titlePrefix`, until the user leaves. */
export async function attach(socket: string, titlePrefix = ''): Promise<void> {
  const window = (await listWindows(socket)).findLast(({ title }) => title.startsWith(titlePrefix));
  if (!window) {
    throw new UserError({
      message: titlePrefix ? `No agent is at work on ${titlePrefix.trim()}.` : 'No agent is at work.',
      fix: 'See what the run is doing with `storyloop status`, or read what agents did with `storyloop logs`.',
    });
  }
  if (!process.stdin.isTTY) {
    throw new UserError({ message: 'Attaching needs a terminal.', fix: 'Run it in one, or use `storyloop logs`.' });
  }
  // The environment has no TMUX variable, so this also works from inside another tmux.
  const args = tmuxArguments(socket, [['attach-session', '-E', '-t', window.id]]);
  await execa('tmux', args, { env: tmuxEnvironment(), extendEnv: false, stdio: 'inherit', reject: false });
}

/** The windows of the running attempts, oldest first. There are none if the server is not running. */
export async function listWindows(socket: string): Promise<{ id: string; title: string }[]> {
  const list = ['list-windows', '-t', `=${SESSION}`, '-F', '#{window_id} #{window_name}'];
  const printed = await tmux(socket, list).catch(() => '');
  return [...printed.matchAll(/^(@\d+) (.*)$/gm)]
    .map(([, id = '', title = '']) => ({ id, title }))

    .sort((a, b) => Number(a.id.slice(1)) - Number(b.id.slice(1)));
}
