import { tmux } from './server.ts';

// These functions are for a process that runs in a pane. If the server has gone, they report an empty screen and no key
// press.

export function readOwnScreen(): Promise<string> {
  return ask(['capture-pane', '-p', '-J', '-t', ownPane()]);
}

/** `caption` is a tmux format, so it must be our own text. */
export async function captionOwnPane(caption: string): Promise<void> {
  const set = (name: string, value: string): string[] => ['set-option', '-w', '-t', ownPane(), name, value];
  await ask(set('pane-border-format', ` ${caption} `), set('pane-border-status', 'top'));
}

/** When someone who is looking at this pane last pressed a key, in epoch milliseconds to the second; or 0. */
export async function lastKeyPress(): Promise<number> {
  const clients = await ask(['list-clients', '-F', '#{pane_id} #{client_created} #{client_activity}']);
  const presses = clients
    .split('\n')
    .map((line) => line.split(' '))
    .filter(([pane, attached, active]) => pane === ownPane() && active !== attached);
  return Math.max(0, ...presses.map(([, , active]) => Number(active) * 1000));
}

function ownPane(): string {
  return process.env.TMUX_PANE ?? '';
}

function ask(...commands: string[][]): Promise<string> {
  const socket = process.env.TMUX?.replace(/,\d+,-?\d+$/, '');
  return socket ? tmux(socket, ...commands).catch(() => '') : Promise.resolve('');
}
