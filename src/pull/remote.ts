import { findForge, type Site } from '../forge/find.ts';
import type { Forge } from '../forge/forge.ts';
import type { Connection } from '../forge/git/network.ts';
import { TOKEN_VARIABLES } from '../forge/github/hosts.ts';
import { findToken, type Token } from '../forge/github/token.ts';
import type { Private } from '../forge/text/safe.ts';
import { userEnvironment } from '../git/git.ts';
import { UserError } from '../problem.ts';
import { withheldVariables, withholdSecret, withholdVariables } from '../secrets/withheld.ts';

/** Where a run's branch is pushed. */
export interface Remote {
  site: Exclude<Site, { kind: 'no-remote' }>;
  connection: Connection;
  /** Undefined on a forge other than GitHub. */
  forge: Forge | undefined;
}

/**
 * From here on no program that this process starts gets the token, and a workspace that is opened masks it.
 * If there is no remote or no token, that is reported when the remote is opened.
 */
export async function withholdToken(top: string): Promise<void> {
  withholdVariables(TOKEN_VARIABLES);
  await takeToken(top, undefined).catch((error) => {
    if (!(error instanceof UserError)) throw error;
  });
}

/** Finds the remote and its token, with no network. */
async function takeToken(top: string, name: string | undefined): Promise<{ site: Remote['site']; token?: Token }> {
  const site = await findForge(top, ownEnvironment(), name);
  if (site.kind === 'no-remote') {
    throw new UserError({
      message: `The repository has no remote${name ? ` "${name}"` : ''}, so there is nowhere to push a pull request.`,
      fix: `git remote add ${name ?? 'origin'} URL`,
    });
  }
  if (site.kind !== 'github') return { site };
  const token = await findToken(site, ownEnvironment());
  withholdSecret(token.reveal(), token.source);
  return { site, token };
}

export async function openRemote(
  top: string,
  name: string | undefined,
  options: Private & { signal?: AbortSignal },
): Promise<Remote> {
  const { site, token } = await takeToken(top, name);
  const { secrets, signal } = options;
  const env = ownEnvironment();
  const remote = site.kind === 'github' ? site.head.remote : site.remote;
  const connection: Connection = { cwd: top, remote, env, token, secrets: [...secrets], signal };
  if (site.kind !== 'github' || !token) return { site, connection, forge: undefined };
  const { openGitHub } = await import('../forge/github/open.ts');
  return { site, connection, forge: openGitHub(site, token, { ...options, env }) };
}

function ownEnvironment(): Record<string, string> {
  return { ...userEnvironment(), ...withheldVariables() };
}
