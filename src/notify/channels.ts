import type { Notifier } from '../config/config.ts';
import { userEnvironment } from '../git/git.ts';
import { knownSecrets } from '../secrets/secrets.ts';
import { runShell } from '../system/shell.ts';
import { clip } from '../text/plain.ts';
import type { Message } from './message.ts';
import { escapeMarkup, post } from './webhook.ts';

const DEADLINE_MS = 10_000;
const APPLESCRIPT = ['on run argv', 'display notification (item 2 of argv) with title (item 1 of argv)', 'end run'];

/** Throws, in words that are safe to keep, if the message was not taken. */
export async function send(to: Notifier, message: Message, cwd: string, giveUp: AbortSignal): Promise<void> {
  if (to.kind === 'webhook') return post(to.url, message, DEADLINE_MS, giveUp);
  const variables = Object.entries(message).map(([name, value]) => [`STORYLOOP_${name.toUpperCase()}`, value]);
  const { ok, code, output } = await runShell(to.kind === 'command' ? to.command : desktopCommand(message), {
    cwd,
    env: { ...userEnvironment(), ...Object.fromEntries(variables) },
    input: `${message.title}\n${message.message}\n`,
    timeoutMs: DEADLINE_MS,
    secrets: knownSecrets(process.env, []),
    signal: giveUp,
  });
  if (ok) return;
  // A command's complaint may quote the address that it was posting to.
  const said = clip(output.replace(/https?:\/\/\S+/g, '[address]'), 300);
  throw new Error(`${code === null ? 'it did not finish' : `it exited with ${code}`}${said && `: ${said}`}`);
}

function desktopCommand({ title, message }: Message): string[] {
  if (process.platform === 'darwin')
    return ['osascript', ...APPLESCRIPT.flatMap((line) => ['-e', line]), title, message];
  // notify-send expands backslash escapes in the body.
  return ['notify-send', '--app-name=storyloop', '--', title, escapeMarkup(message).replaceAll('\\', '\\\\')];
}
