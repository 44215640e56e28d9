import { realpathSync } from 'node:fs';
import { execa } from 'execa';
import { sha256 } from '../text/hash.ts';

/** The session that holds the windows which a user may want to see. */
export const SESSION = 'storyloop';

/** Every pane inherits the server's environment, which `ps` shows, so it gets only what tmux itself needs. */
const PASSED_ON = [
  'PATH',
  'HOME',
  'USER',
  'LANG',
  'LC_ALL',
  'LC_CTYPE',
  'TERM',
  'TERMINFO',
  'TERMINFO_DIRS',
  'TMUX_TMPDIR',
];
const DEADLINE_MS = 20_000;

/** The name of this repository's own tmux socket. */
export function socketFor(commonDir: string): string {
  return `storyloop-${sha256(realpathSync(commonDir)).slice(0, 12)}`;
}

/** Runs the commands in one call, up to the first that fails, and returns what they print. */
export async function tmux(socket: string, ...commands: string[][]): Promise<string> {
  const options = {
    cwd: '/',
    env: tmuxEnvironment(),
    extendEnv: false,
    stdin: 'ignore',
    timeout: DEADLINE_MS,
    reject: false,
  } as const;
  const { failed, stdout, stderr, code, exitCode } = await execa('tmux', tmuxArguments(socket, commands), options);
  if (failed) throw new Error(`tmux ${commands[0]?.[0]} failed: ${stderr?.trim() || (code ?? exitCode)}`);
  return stdout.trimEnd();
}

/** `socket` is a name, or a path if it has a slash. The user's config stays out: some settings end detached sessions. */
export function tmuxArguments(socket: string, commands: string[][]): string[] {
  // tmux takes a semicolon at the end of any argument for the end of a command.
  const words = commands.flatMap((command) => [';', ...command.map((word) => word.replace(/;$/, '\\;'))]).slice(1);
  return ['-u', '-f', '/dev/null', socket.includes('/') ? '-S' : '-L', socket, ...words];
}

export function tmuxEnvironment(): NodeJS.ProcessEnv {
  return Object.fromEntries(PASSED_ON.map((name) => [name, process.env[name]]));
}
