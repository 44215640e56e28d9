import { setTimeout as sleep } from 'node:timers/promises';
import { Octokit } from '@octokit/core';
import { type PaginateInterface, paginateRest } from '@octokit/plugin-paginate-rest';
import { retry } from '@octokit/plugin-retry';
import { throttling } from '@octokit/plugin-throttling';
import type { Environment } from '../git/remote-url.ts';
import { ForgeError } from '../result.ts';
import { failureOfError, failureOfReply, type Reply } from './failures.ts';
import type { Token } from './token.ts';
import { createFetch } from './transport.ts';

/** Its requests throw a ForgeError when they fail. */
export type Client = Octokit & { paginate: PaginateInterface };

export interface Timing {
  /** A rate limit that lasts longer is returned, so that the caller can say why it waits. */
  longestWaitMs: number;
  /** How long the server may say nothing. */
  silenceMs: number;
  /** A failed request is sent again after this long, and once more after four times as long. */
  retryMs: number;
  /** Whether writes are a second apart, as GitHub asks. */
  paced: boolean;
}

export interface ClientOptions {
  env: Environment;
  signal?: AbortSignal;
  timing?: Partial<Timing>;
}

const DEFAULT_TIMING: Timing = { longestWaitMs: 90_000, silenceMs: 30_000, retryMs: 1000, paced: true };
const MOST_WAITS = 2;
const SILENT = { debug() {}, info() {}, warn() {}, error() {} };

/** For a write that must not be done twice. The server may have carried it out although no reply came. */
export const SEND_ONCE = { request: { retries: 0 } };

export function createClient(token: Token, { env, signal, timing }: ClientOptions): Client {
  const { longestWaitMs, silenceMs, retryMs, paced } = { ...DEFAULT_TIMING, ...timing };
  // The plugin only paces. Its own waits cannot be cancelled, and it misses a `retry-after` that comes with other words.
  const throttle = {
    enabled: paced,
    onRateLimit: () => false,
    onSecondaryRateLimit: () => false,
    triggersNotification: () => false,
  };
  const client = new (Octokit.plugin(paginateRest, retry, throttling))({
    baseUrl: token.server.api,
    userAgent: 'storyloop',
    log: SILENT,
    request: { fetch: createFetch(token, env, silenceMs), signal, log: SILENT },
    retry: { retries: 2, retryAfterBaseValue: retryMs, doNotRetry: Array.from({ length: 100 }, (_, n) => 400 + n) },
    throttle,
  });

  client.hook.wrap('request', async (request, options) => {
    for (let waits = 0; ; waits++) {
      let reply: Reply | undefined;
      try {
        // The retry plugin counts its tries in `request`, which all calls would otherwise share.
        options.request = Object.assign({}, options.request);
        const response = await request(options);
        if (!response.data?.errors) return response;
        reply = response;
      } catch (error) {
        reply = (error as { response?: Reply }).response;
        if (!reply) throw new ForgeError(failureOfError(error, token));
      }
      const failure = failureOfReply(reply, token);
      const wait = failure.kind === 'rate-limited' ? failure.until - Date.now() : Infinity;
      if (wait > longestWaitMs || waits === MOST_WAITS) throw new ForgeError(failure);
      await sleep(Math.max(wait, 0), undefined, { signal });
    }
  });
  return client;
}
