import { mask } from '../../secrets/secrets.ts';
import { oneLine } from '../../text/plain.ts';
import { type Failure, refusal } from '../result.ts';
import type { Token } from './token.ts';

interface ApiError {
  type?: string;
  message?: string;
  field?: string;
  code?: string;
}

export interface Reply {
  status: number;
  headers: Record<string, string | number | undefined>;
  data?: { message?: string; errors?: (ApiError | string)[] };
}

const LONGEST_MESSAGE = 500;
/** What GitHub asks for when it names no time. */
const DEFAULT_WAIT_MS = 60_000;
const GRAPHQL_STATUSES: Record<string, number> = {
  RATE_LIMITED: 429,
  RATE_LIMIT: 429,
  FORBIDDEN: 403,
  INSUFFICIENT_SCOPES: 403,
  NOT_FOUND: 404,
};

/** What an error reply means. GraphQL sends its errors with status 200. */
export function failureOfReply({ status: sent, headers, data }: Reply, token: Token): Failure {
  const { host } = token.server;
  const errors = [data?.errors ?? []].flat().map((each) => (typeof each === 'string' ? { message: each } : each));
  const status = sent === 200 ? (GRAPHQL_STATUSES[errors[0]?.type ?? ''] ?? 422) : sent;
  const details = errors.map(({ message, field, code }) => message ?? `${field} is ${code}`);
  const said = shown([data?.message, ...details].filter(Boolean).join(': '), token);
  const message = `${host} answered ${status}${said ? `: ${said}` : '.'}`;

  const limited = headers['retry-after'] || headers['x-ratelimit-remaining'] === '0' || /rate limit/i.test(said);
  if (status === 429 || (status === 403 && limited)) {
    return { kind: 'rate-limited', message, until: Date.now() + waitAskedFor(headers) };
  }
  if (status >= 500 || status === 408) return { kind: 'unreachable', message };
  const theToken = `the token from ${token.source}`;
  switch (status) {
    case 401:
      return refusal('bad-token', message, `Renew ${theToken}.`);
    case 403:
      return refusal(
        'forbidden',
        message,
        headers['x-github-sso']
          ? `Authorise ${theToken} for the organisation's single sign-on.`
          : `Let ${theToken} write contents and pull requests, and read actions and commit statuses.`,
      );
    case 404:
    case 410:
      return refusal('not-found', message, `Check the remote's URL, and that ${theToken} may see the repository.`);
    default:
      return /No commits between/.test(said)
        ? refusal('no-commits', message, 'Push a commit first.')
        : refusal('invalid', message, 'Put right what the answer names, and try again.');
  }
}

/** What it means that no whole reply came. */
export function failureOfError(error: unknown, token: Token): Failure {
  const { message = '', code = '' } = rootCause(error);
  const cause = shown(message || String(code), token);
  const { host } = token.server;
  if (/CERT|UNABLE_TO_VERIFY/.test(String(code))) {
    const fix = 'If your organisation has its own certificate authority, set NODE_EXTRA_CA_CERTS to its PEM file.';
    return refusal('certificate', `The certificate of ${host} is not trusted: ${cause}.`, fix);
  }
  const [, proxyStatus] = /^Proxy response \((40[37])\)|Proxy Authentication Required/.exec(cause) ?? [];
  if (proxyStatus) {
    const fix = `Check the user and password in HTTPS_PROXY, or add ${host} to NO_PROXY.`;
    return refusal('proxy', `The proxy answered ${proxyStatus} for ${host}.`, fix);
  }
  return { kind: 'unreachable', message: `${host} cannot be reached: ${cause}.` };
}

function waitAskedFor(headers: Reply['headers']): number {
  const retryAfter = Number(headers['retry-after']);
  if (retryAfter >= 0) return retryAfter * 1000;
  // The reset is a time on the server's clock, and ours may be wrong.
  const untilReset = Number(headers['x-ratelimit-reset']) * 1000 - (Date.parse(String(headers.date)) || Date.now());
  return headers['x-ratelimit-remaining'] === '0' && untilReset >= 0 ? untilReset + 1000 : DEFAULT_WAIT_MS;
}

function rootCause(error: unknown): { message?: string; code?: string | number } {
  return error instanceof Error && error.cause instanceof Error ? rootCause(error.cause) : Object(error);
}

function shown(text: string, token: Token): string {
  return mask(oneLine(text), [token.reveal()]).slice(0, LONGEST_MESSAGE);
}
