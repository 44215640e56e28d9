import { execa } from 'execa';
import { UserError } from '../../problem.ts';
import { type Environment, isSafeForToken } from '../git/remote-url.ts';

// What the environment and `gh` say about a host. A host is never taken for GitHub by the look of its name, since
// that would hand a token to whoever registers github.example.com.

export const TOKEN_VARIABLES = ['GH_TOKEN', 'GITHUB_TOKEN', 'GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN'];
const GH_TIMEOUT_MS = 20_000;

/** The environment for a process that must not get the token. */
export function withoutTokens(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !TOKEN_VARIABLES.includes(name)));
}

/** Whether GitHub itself runs the host. */
export function isCloud(hostname: string): boolean {
  return hostname === 'github.com' || hostname.endsWith('.ghe.com');
}

/** `GH_HOST` is meant to be a bare host, but people also give it as a URL. */
export function ghHost(env: Environment): URL | undefined {
  return URL.parse(`https://${env.GH_HOST?.trim().replace(/^https?:\/\//, '') ?? ''}`) ?? undefined;
}

/** `GITHUB_API_URL`, and the name of the server whose API it is. */
export function givenApi(env: Environment): { url: URL; hostname: string } | undefined {
  const text = env.GITHUB_API_URL?.trim();
  if (!text) return undefined;
  const url = URL.parse(text);
  if (!url || !isSafeForToken(url)) {
    throw new UserError({
      message: 'GITHUB_API_URL is not an https URL, so no token can be sent to it.',
      fix: 'Unset it, or give it as https://HOST/api/v3.',
    });
  }
  return { url, hostname: url.hostname.replace(/^api\./, '') };
}

/**
 * The token that `gh auth login` stored. If its token variables were left set, `gh` would offer the Enterprise token
 * for any host.
 */
export async function ghLogin(host: string, env: Environment): Promise<string | undefined> {
  const { failed, stdout } = await execa('gh', ['auth', 'token', `--hostname=${host}`], {
    env: withoutTokens(env),
    extendEnv: false,
    stdin: 'ignore',
    timeout: GH_TIMEOUT_MS,
    reject: false,
  });
  return (!failed && stdout.trim()) || undefined;
}
