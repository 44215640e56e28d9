import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, vi } from 'vitest';
import { cliPath } from './sprint.ts';

const WAIT = { timeout: 60_000, interval: 100 };
let terminals = 0;

/** A person who runs storyloop in a terminal of their own, which shows `exited N` afterwards. */
export async function personRuns(sprint, ...args) {
  const socket = join(sprint.root, `person-${++terminals}`);
  const tmux = (...words) => {
    const argv = ['tmux', '-u', '-f', '/dev/null', '-S', socket, ...words];
    const [program, ...rest] = sprint.wrap?.(argv) ?? argv;
    return execa(program, rest, { cwd: sprint.dir, env: sprint.env, extendEnv: false, reject: false });
  };
  const command = [
    'sh',
    '-c',
    'trap : INT; "$@"; echo "exited $?"; exec sleep 600',
    'sh',
    process.execPath,
    cliPath(),
    ...args,
  ];
  const shell = await tmux('new-session', '-d', '-x', '140', '-y', '50', '-P', '-F', '#{pane_pid}', ...command);
  onTestFinished(() => tmux('kill-server'));
  // tmux 3.2 pads the lines that it joins.
  const screen = async () => (await tmux('capture-pane', '-p', '-J', '-S', '-')).stdout.replace(/ +$/gm, '');
  const person = {
    screen,
    see: (words) => vi.waitFor(async () => expect(await screen()).toContain(words), WAIT),
    press: (...keys) => tmux('send-keys', ...keys),
    async type(words) {
      await tmux('send-keys', '-l', words);
      await person.see(words);
    },
    /** A TUI takes an Enter that comes too soon for part of a paste, so it is pressed until it has had its effect. */
    async submit(words, hasWorked) {
      await person.type(words);
      await vi.waitUntil(async () => (await hasWorked()) || void (await person.press('Enter')), {
        ...WAIT,
        interval: 700,
      });
    },
    resize: (columns) => tmux('resize-window', '-x', String(columns), '-y', '50'),
    closeTerminal: () => tmux('kill-server'),
    commandPid: async () => (await processes()).find(({ parent }) => parent === Number(shell.stdout)).pid,
  };
  return person;
}

/** Every living process, with its command line. */
export async function processes() {
  const { stdout } = await execa('ps', ['-axww', '-o', 'pid=,ppid=,state=,command=']);
  return [...stdout.matchAll(/^ *(\d+) +(\d+) +[^Z\s]\S* +(.*)$/gm)].map(([, pid, parent, command]) => ({
    pid: Number(pid),
    parent: Number(parent),
    command,
  }));
}
