import { inspect } from 'node:util';
import { expect, test } from 'vitest';
import { until } from '../../rig/sprint.ts';
import { createPull, value, WANTED } from '../rig.ts';

/** The time between the last two requests of an operation. */
function lastGap(github, operation) {
  const [before, last] = github.requests(operation).slice(-2);
  return last.at - before.at;
}

test('a short rate limit is waited out, in each form that it takes', async () => {
  const { github, forge } = await createPull();
  github.limit('pulls/get', { status: 403, resetIn: 0 });
  github.refuse('pulls/list-reviews', 429, 'Too Many Requests', { headers: { 'retry-after': 1 } });
  github.limit('pulls/list', { status: 403, retryAfter: 1 });
  await Promise.all([value(forge.readPull(1)), value(forge.readFeedback(1)), value(forge.checkAccess())]);
  for (const operation of ['pulls/get', 'pulls/list-reviews', 'pulls/list']) {
    expect(lastGap(github, operation)).toBeGreaterThan(950);
  }
});

test('a long or lasting rate limit is returned with its end, and nothing more is sent', async () => {
  const { github, forge, open } = await createPull();
  const minutesLeft = async (call) => {
    const { kind, until } = await call;
    expect(kind).toBe('rate-limited');
    return Math.ceil((until - Date.now() - 1000) / 60_000);
  };
  github.limit('pulls/get', { status: 429, resetIn: 1800 });
  expect(await minutesLeft(forge.readPull(1))).toBe(30);
  github.limit('pulls/get', {});
  expect(await minutesLeft(open({ timing: { longestWaitMs: 0 } }).readPull(1))).toBe(1);
  expect(github.requests('pulls/get')).toHaveLength(2);
  github.limit('graphql', { resetIn: 600 });
  expect(await minutesLeft(forge.setDraft(1, false))).toBe(10);
  github.limit('pulls/get', { retryAfter: 0, times: 3 });
  expect((await forge.readPull(1)).kind).toBe('rate-limited');
});

test('writes are a second apart', async () => {
  const { github, open } = await createPull();
  const forge = open({ timing: { paced: true } });
  const start = Date.now();
  for (const body of ['one', 'two']) await value(forge.updatePull(1, { ...WANTED, body }));
  expect(github.requests('pulls/update')[1].at - start).toBeGreaterThan(950);
});

test('a passing fault is tried again, a lasting one is "unreachable", and a refusal is neither', async () => {
  const { github, forge, open } = await createPull();
  const faults = [
    (options) => github.refuse('pulls/get', 502, 'Bad Gateway', options),
    (options) => github.loseReply('pulls/get', options),
    (options) => github.alter('pulls/get', (reply) => ({ ...reply, cut: true }), options),
    (options) => github.alter('pulls/get', () => ({ status: 200, text: 'Welcome to the hotel' }), options),
  ];
  for (const fault of faults) {
    fault({ times: 2 });
    await value(forge.readPull(1));
    fault({ times: 3 });
    expect((await forge.readPull(1)).kind).toBe('unreachable');
  }

  github.down();
  const opened = open();
  expect(await opened.readPull(1)).toMatchObject({
    kind: 'unreachable',
    message: expect.stringMatching(/cannot be reached/),
  });
  github.up();
  await value(opened.readPull(1));

  for (const [status, code] of [
    [401, 'bad-token'],
    [403, 'forbidden'],
    [404, 'not-found'],
    [422, 'invalid'],
  ]) {
    github.refuse('pulls/get', status, `No, \x1b[31m${github.token}`);
    const result = await forge.readPull(1);
    expect(result).toMatchObject({
      kind: 'refused',
      code,
      message: expect.stringContaining(`${status}: No, [masked]`),
    });
  }

  github.hold('pulls/get', 'before', { times: 3 });
  const silent = await open({ timing: { silenceMs: 100 } }).readPull(1);
  expect(silent).toMatchObject({ kind: 'unreachable', message: expect.stringMatching(/Timeout/) });
});

test('an abort ends a request, a wait for a rate limit, and the pause before a retry', async () => {
  const { github, open } = await createPull();
  const faults = [
    () => github.hold('pulls/get'),
    () => github.limit('pulls/get', { retryAfter: 3000 }),
    () => github.loseRequest('pulls/get'),
  ];
  for (const [index, fault] of faults.entries()) {
    const stop = new AbortController();
    fault();
    const forge = open({ signal: stop.signal, timing: { longestWaitMs: 3_600_000, retryMs: 3_600_000 } });
    const call = forge.readPull(1);
    await until(() => expect(github.requests('pulls/get')).toHaveLength(index + 1));
    stop.abort(new Error('stopped'));
    await expect(call).rejects.toThrow('stopped');
    await expect(forge.readPull(1)).rejects.toThrow('stopped');
  }
});

test('the token does not follow a link to another host, and does not show when it is printed', async () => {
  const { github, forge, token } = await createPull();
  const { id } = github.check('test', 'failure', { log: '[]' });
  github.alter('issues/list-comments', (reply) => ({
    ...reply,
    headers: { link: `<${github.storageUrl}/${id}>; rel="next"` },
  }));
  await forge.readFeedback(1);
  expect(new Set(github.requests('storage').map(({ headers }) => headers.authorization))).toEqual(new Set([undefined]));
  expect(inspect(token) + JSON.stringify(token)).not.toContain(github.token);
});
