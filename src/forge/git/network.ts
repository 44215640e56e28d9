import { QUIET_GIT, tryGit } from '../../git/git.ts';
import { knownSecrets, mask } from '../../secrets/secrets.ts';
import { runShell } from '../../system/shell.ts';
import { privateSocketPath } from '../../system/socket.ts';
import { withoutTokens } from '../github/hosts.ts';
import type { Token } from '../github/token.ts';
import { type Refusal, refusal, type Unreachable } from '../result.ts';
import { type Environment, isSafeForToken } from './remote-url.ts';

export interface Connection {
  cwd: string;
  remote: string;
  /** The whole environment. */
  env: Environment;
  /** Used over https, if git's own credentials are missing or refused. */
  token?: Token;
  secrets?: string[];
  /** Aborting it rejects the call with its reason. */
  signal?: AbortSignal;
}

export interface Outcome {
  ok: boolean;
  timedOut: boolean;
  output: string;
}

const DEADLINE_MS = 30 * 60_000;
/** These keep git and its helpers from opening a dialog. Git has no terminal either, so ssh cannot ask on one. */
const NO_PROMPTS = {
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: '',
  SSH_ASKPASS_REQUIRE: 'never',
  GCM_INTERACTIVE: 'never',
};
const GIVE_UP_ON_SILENCE = ['-c', 'http.lowSpeedLimit=1', '-c', 'http.lowSpeedTime=120'];
const NO_LOGIN = /^fatal: (could not read (Username|Password)|Authentication failed|.*returned error: 401)/m;
const NOT_ALLOWED = /^fatal: (.*returned error: 403|repository .* not found)/m;
const NETWORK_DOWN = new RegExp(
  [
    "^fatal: unable to (access '[^']*': (?!The requested URL returned error: 4(?!08|29))|connect|look up)",
    '^error: RPC failed; (curl|HTTP (5|408|429))',
    '^ssh: (connect to host|Could not resolve)',
    '^(kex_exchange_identification|client_loop|packet_write_wait): ',
    '^Connection (to .* )?(closed by|reset by|timed out)',
  ].join('|'),
  'm',
);

/** Runs a git command that reaches the remote. It uses the user's hooks, without which Git LFS would upload nothing. */
export async function gitOverNetwork(connection: Connection, args: string[]): Promise<Outcome> {
  const { cwd, remote, env, token, signal } = connection;
  const url = await remoteUrl(connection);
  const secrets = [
    ...(connection.secrets ?? []),
    ...knownSecrets({ ...env, url }, []),
    ...(token ? [token.reveal()] : []),
  ];
  const run = async (settings: string[]): Promise<Outcome> => {
    const common = [...QUIET_GIT, ...GIVE_UP_ON_SILENCE, '-c', `remote.${remote}.mirror=false`];
    const { ok, timedOut, output } = await runShell(['git', ...common, ...settings, ...args], {
      cwd,
      env: { ...withoutTokens(env), ...NO_PROMPTS, LANGUAGE: 'en' },
      timeoutMs: DEADLINE_MS,
      secrets,
      signal,
    });
    signal?.throwIfAborted();
    return { ok, timedOut, output: mask(output, secrets).replace(/(?<=:\/\/)[^\s/@]+@/g, '') };
  };

  const first = await run([]);
  const denied = !first.ok && (NO_LOGIN.test(first.output) || NOT_ALLOWED.test(first.output));
  const address = URL.parse(url);
  if (!denied || !address || !isSafeForToken(address) || address.host !== token?.server.host) return first;
  return withToken(cwd, address, token, run);
}

/** Where a push goes. */
export async function remoteUrl({ cwd, remote, env }: Connection): Promise<string> {
  const options = { env: env as Record<string, string> };
  return (await tryGit(cwd, ['remote', 'get-url', '--push', '--', remote], options)).out;
}

/** Why git could not get through to the repository. Undefined if it does not say so. */
export function connectionFailure({ timedOut, output }: Outcome, remote: string): Refusal | Unreachable | undefined {
  const message = `git could not reach the remote "${remote}": ${timedOut ? 'It took too long.' : output.trim()}`;
  if (/^fatal: unable to access .*certificate/im.test(output)) {
    return refusal('certificate', message, "Set git's http.sslCAInfo to your organisation's certificate authority.");
  }
  if (/^fatal: unable to access .*(code 40[37] from proxy|tunnel failed, response 40[37])/m.test(output)) {
    return refusal('proxy', message, 'Check the user and password in HTTPS_PROXY, or add the host to NO_PROXY.');
  }
  const fix = `Make \`git push --dry-run ${remote}\` work without asking anything: log in with gh, or add your key to ssh-agent.`;
  if (NO_LOGIN.test(output)) return refusal('bad-token', message, fix);
  if (timedOut || NETWORK_DOWN.test(output)) return { kind: 'unreachable', message };
  if (NOT_ALLOWED.test(output) || /^fatal: Could not read from remote repository/m.test(output)) {
    return refusal('forbidden', message, fix);
  }
  return undefined;
}

/**
 * The token waits in a credential cache of our own. In a variable it would reach the hooks, in an argument every user
 * of the machine, and with the user's own helpers left on, one of them would store it in a file.
 */
async function withToken(
  cwd: string,
  url: URL,
  token: Token,
  run: (settings: string[]) => Promise<Outcome>,
): Promise<Outcome> {
  const cache = [`--socket=${privateSocketPath()}`, `--timeout=${DEADLINE_MS / 1000}`];
  const username = decodeURIComponent(url.username) || 'x-access-token';
  const input = `url=${url.origin}\nusername=${username}\npassword=${token.reveal()}\n\n`;
  await tryGit(cwd, ['credential-cache', ...cache, 'store'], { input });
  try {
    const settings = ['helper=', `helper=cache ${cache.join(' ')}`, 'useHttpPath=false', `username=${username}`];
    return await run(settings.flatMap((setting) => ['-c', `credential.${setting}`]));
  } finally {
    await tryGit(cwd, ['credential-cache', ...cache, 'exit']);
  }
}
