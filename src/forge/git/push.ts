import { git } from '../../git/git.ts';
import { type Refusal, refusal, type Unreachable } from '../result.ts';
import { type Connection, connectionFailure, gitOverNetwork, type Outcome, remoteUrl } from './network.ts';

export type Pushed =
  | { kind: 'pushed' }
  /** The branch has commits that ours lacks. `fetchBranch` brings them. */
  | { kind: 'others-pushed' }
  | Unreachable
  | Refusal;

export type Fetched = { kind: 'fetched'; commit: string } | { kind: 'no-branch' } | Unreachable | Refusal;

const ONE_REF_ONLY = ['--porcelain', '--no-follow-tags', '--recurse-submodules=no'];
const BEHIND = /\((fetch first|non-fast-forward)\)/;
/** The server's words when the branch has moved since git looked at it. */
const OVERTAKEN = /but expected|incorrect old value|reference already exists/;

/** Moves the remote's branch forward to the commit, and never by force. A `pre-push` hook runs in `cwd`. */
export function pushCommit(connection: Connection, commit: string, branch: string): Promise<Pushed> {
  return push(connection, commit, branch, []);
}

/** Whether git can log in for a push. It changes nothing, and so cannot tell of a rule that protects the branch. */
export async function checkPush(connection: Connection, branch: string): Promise<Unreachable | Refusal | undefined> {
  const result = await push(connection, 'HEAD', branch, ['--dry-run', '--no-verify']);
  return result.kind === 'pushed' || result.kind === 'others-pushed' ? undefined : result;
}

/**
 * Points `ref`, which must be one of our own, at a branch of the remote. A remote can fetch from one repository and
 * push to its fork, so `from` says which of them has the branch.
 */
export async function fetchBranch(
  connection: Connection,
  { branch, ref, from }: { branch: string; ref: string; from: 'push-url' | 'fetch-url' },
): Promise<Fetched> {
  const { cwd, remote } = connection;
  const source = from === 'push-url' ? await remoteUrl(connection) : remote;
  const options = [
    '--quiet',
    '--no-tags',
    '--no-prune',
    '--no-write-fetch-head',
    '--no-recurse-submodules',
    '--refmap=',
  ];
  const outcome = await gitOverNetwork(connection, ['fetch', ...options, '--', source, `+refs/heads/${branch}:${ref}`]);
  if (outcome.ok) return { kind: 'fetched', commit: await git(cwd, ['rev-parse', '--verify', ref]) };
  if (outcome.output.includes("couldn't find remote ref")) return { kind: 'no-branch' };
  return connectionFailure(outcome, remote) ?? unexplained(outcome);
}

async function push(connection: Connection, name: string, branch: string, options: string[]): Promise<Pushed> {
  const { cwd, remote } = connection;
  // As a bare id it can neither force with a `+` nor delete by being empty.
  const commit = await git(cwd, ['rev-parse', '--verify', '--end-of-options', `${name}^{commit}`]);
  const refspec = `${commit}:refs/heads/${branch}`;
  const args = ['push', ...ONE_REF_ONLY, ...options, '--', remote, refspec];
  const first = await gitOverNetwork(connection, args);
  // It may have been moved by this very push, which git sends again when the reply is lost. A second look tells.
  const outcome = !first.ok && OVERTAKEN.test(first.output) ? await gitOverNetwork(connection, args) : first;
  if (outcome.ok) return { kind: 'pushed' };

  const output = outcome.output.trim();
  const verdict = /^!\t\S+\t(\[(?:remote )?rejected\].*)/m.exec(output)?.[1];
  if (verdict) {
    const said = [...output.matchAll(/^remote: (.*\S)/gm)].map(([, line]) => line);
    const message = [`The remote "${remote}" refused the push to ${branch}: ${verdict}`, ...said].join('\n');
    if (BEHIND.test(verdict) || OVERTAKEN.test(message)) return { kind: 'others-pushed' };
    const fix = /workflow.* (scope|permission)/.test(message)
      ? 'Let the token change workflows: gh auth refresh --scopes workflow'
      : "Put right what the remote names, or choose a branch that the repository's rules allow.";
    return refusal('rejected', message, fix);
  }
  // Git does not say that a hook failed. That is the cause if the connection held and the remote rejected nothing.
  const brokeOff = /^(error: RPC failed|fatal: the remote end hung up|send-pack: )|\[remote failure\]/m.test(output);
  if (!brokeOff && output.includes('error: failed to push some refs')) {
    return refusal('hook', `The pre-push hook refused the push:\n${output}`, 'Put right what the hook reports.');
  }
  const failure = connectionFailure(outcome, remote);
  if (failure) return failure;
  // A status such as 413, for a push that is too large, is a refusal and not a lost connection.
  return brokeOff && !/RPC failed; HTTP 4/.test(output)
    ? { kind: 'unreachable', message: `The push to "${remote}" broke off: ${output}` }
    : unexplained(outcome);
}

function unexplained({ output }: Outcome): Refusal {
  return refusal('invalid', `git failed: ${output.trim()}`, 'Put right what git reports.');
}
