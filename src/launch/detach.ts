import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Request } from '../core/events.ts';
import { userEnvironment } from '../git/git.ts';
import type { Repository } from '../git/repository.ts';
import { programPath } from '../installation.ts';
import type { RunPaths } from '../journal/paths.ts';
import { type Problem, UserError } from '../problem.ts';
import { withheldVariables } from '../secrets/withheld.ts';
import { privateSocketPath } from '../system/socket.ts';
import { socketFor } from '../tmux/server.ts';
import { openWindow } from '../tmux/windows.ts';

/** What a detached controller is handed. The environment holds secrets, so this goes through a socket. */
export interface Handoff {
  env: Record<string, string>;
  projectDir: string;
  run: string;
  request?: Request;
}

const START_WITHIN_MS = 60_000;

/** Starts a controller in tmux, and returns once it holds the run. The caller has let go of the locks. */
export async function detach(repo: Repository, run: RunPaths, request?: Request): Promise<void> {
  const address = privateSocketPath();
  const server = createServer({ allowHalfOpen: true }).listen(address);
  try {
    await once(server, 'listening');
    const connected = once(server, 'connection', { signal: AbortSignal.timeout(START_WITHIN_MS) });
    const argv = [...withAuthorities(), process.execPath, programPath('storyloop'), 'resume', '--handoff', address];
    await openWindow(socketFor(repo.commonDir), { title: 'controller', argv });
    const [socket] = (await connected) as [Socket];
    socket.end(
      JSON.stringify({
        env: { ...userEnvironment(), ...withheldVariables() },
        projectDir: run.projectDir,
        run: run.id,
        request,
      } satisfies Handoff),
    );
    const answer = await text(socket);
    if (answer === '') throw new Error('The detached controller ended before it had started.');
    const problems: Problem[] = JSON.parse(answer);
    if (problems.length > 0) throw new UserError(problems);
  } finally {
    server.close();
  }
}

/** Node reads which certificate authorities to trust when it starts, and the handoff comes too late for that. */
function withAuthorities(): string[] {
  const variables = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'SSL_CERT_DIR'].flatMap((name) => {
    const path = process.env[name];
    return path ? `${name}=${resolve(path)}` : [];
  });
  const flags = process.env.NODE_OPTIONS?.match(/--use-\w+-ca\b/g);
  if (flags) variables.push(`NODE_OPTIONS=${flags.join(' ')}`);
  if (process.env.NODE_USE_SYSTEM_CA === '1') variables.push('NODE_USE_SYSTEM_CA=1');

  return variables.length > 0 ? ['env', ...variables] : [];
}

/** The detached controller's side. `answer` tells the waiting command that it has started, or why not. */
export async function receiveHandoff(address: string): Promise<Handoff & { answer(problems: Problem[]): void }> {
  const socket = connect({ path: address, allowHalfOpen: true }).setEncoding('utf8');
  let received = '';
  socket.on('data', (chunk) => {
    received += chunk;
  });
  await once(socket, 'end');
  socket.on('error', () => {});
  return {
    ...JSON.parse(received),
    answer: (problems) => socket.writable && void socket.end(JSON.stringify(problems)),
  };
}
