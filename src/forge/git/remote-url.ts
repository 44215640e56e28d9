import { execa } from 'execa';

export type Environment = Record<string, string | undefined>;

export interface RemoteUrl {
  ssh: boolean;
  hostname: string;
  /** With the port, if the URL is for the web and has one. */
  host: string;
  /** Without the slashes around it, and without `.git`. */
  path: string;
}

const SCP_FORM = /^(?:[^@/]+@)?(\[[^\]/]+\]|[^:/]+):(?!\/\/|:)(.*)$/;
const SSH_TIMEOUT_MS = 10_000;

/** Undefined for a folder. A user and password in the URL are dropped. */
export function parseRemoteUrl(text: string): RemoteUrl | undefined {
  const [, scpHost, scpPath] = SCP_FORM.exec(text) ?? [];
  const url = URL.parse(scpHost ? `ssh://${scpHost}/${scpPath}` : text);
  if (!url?.hostname || url.protocol === 'file:') return undefined;
  return {
    ssh: url.protocol.includes('ssh'),
    hostname: url.hostname,
    host: url.protocol.startsWith('http') ? url.host : url.hostname,
    path: url.pathname.replace(/^\/+|(\.git)?\/*$/g, ''),
  };
}

/** People with two accounts give a host a second name in `~/.ssh/config`. `ssh -G` reads that, and connects to nothing. */
export async function withoutSshAlias(url: RemoteUrl, env: Environment): Promise<RemoteUrl> {
  const options = { env, extendEnv: false, stdin: 'ignore', timeout: SSH_TIMEOUT_MS, reject: false } as const;
  const { stdout = '' } = await execa('ssh', ['-G', '--', url.hostname], options);
  const hostname = /^hostname (\S+)$/m.exec(stdout)?.[1] ?? url.hostname;
  return { ...url, hostname, host: hostname };
}

/** Whether a token may be sent to this address: over https, or over plain http to this machine only. */
export function isSafeForToken({ protocol, hostname }: URL): boolean {
  return protocol === 'https:' || (protocol === 'http:' && isLoopback(hostname));
}

export function isLoopback(hostname: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}
