import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { trackNews } from '../../src/notify/news.ts';
import { notifier } from '../../src/notify/notifier.ts';
import { post } from '../../src/notify/webhook.ts';
import { ACTS_ON_TERMINAL, HOSTILE, makeRun, stories, story } from '../views/runs.ts';

function hear(run) {
  const heard = [];
  const tracker = trackNews(run);
  run.listeners = [(event) => heard.push(...tracker.on(event).map((news) => news.event))];
  return { heard, tracker };
}

function notify(run, notifiers) {
  const dir = mkdtempSync(join(tmpdir(), 'sl-'));
  const stderr = vi.spyOn(process.stderr, 'write').mockImplementation(() => true);
  onTestFinished(() => {
    stderr.mockRestore();
    vi.unstubAllEnvs();
    rmSync(dir, { recursive: true });
  });
  const watcher = notifier(notifiers)({ ...run, run: { id: '1-test', dir, projectDir: dir } });
  run.listeners.push(watcher.event);
  return { dir, stderr, close: watcher.close, read: (name) => readFileSync(join(dir, name), 'utf8') };
}

async function listen(answer = (response) => response.end()) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({ headers: request.headers, url: request.url, body: await json(request) });
    answer(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { requests, host: `127.0.0.1:${server.address().port}` };
}

test('each kind of news is told once, and not again after a resume', () => {
  const run = makeRun([...stories(4), story('release', { flow: 'approval' })], { budget: { usd: 5 } });
  const limit = { kind: 'usage limit', reason: 'Limit', resetsAt: 2e12 };
  const blockDelivery = () => run.emit({ type: 'delivery-blocked', reason: 'In the way', fix: 'Commit' });
  const first = hear(run);
  run.ask('1-1-story', 'Why?');
  run.emit({ type: 'approval-asked', task: 'release', step: 'sign-off', question: 'Ship?' });
  run.emit({ type: 'rejected', task: 'release', text: 'No' });
  run.step('1-2-story', 'dev', limit);
  run.step('1-3-story', 'dev', limit);
  run.land('1-4-story', { deliver: false });
  blockDelivery();
  run.step('1-2-story', 'dev', { kind: 'environment', reason: 'Logged out', fix: 'Log in' });
  run.emit({ type: 'resumed' });
  run.step('1-2-story', 'dev');
  expect(first.heard).toEqual(['parked', 'approval', 'usage-limit', 'undelivered', 'paused', 'budget']);

  run.emit({ type: 'resumed' });
  const second = hear(run);
  blockDelivery();
  run.emit({ type: 'controller-ended' });
  expect(second.tracker.atEnd()).toEqual([]);
  run.step('1-3-story', 'dev', limit);
  expect(second.heard).toEqual([]);
  run.emit({ type: 'retried', task: '1-1-story' });
  run.ask('1-1-story', 'Why?');
  run.step('1-3-story', 'dev', { ...limit, resetsAt: 3e12 });
  expect(second.heard).toEqual(['parked', 'usage-limit']);
  expect(second.tracker.atEnd()).toMatchObject([{ event: 'ended', next: 'storyloop report' }]);
});

test("a webhook has each service's fields, with no mention or markup", async () => {
  const { requests, host } = await listen();
  const run = makeRun(stories(1));
  const { close } = notify(run, [{ kind: 'webhook', url: `http://me:p%40ss@${host}/topic` }]);
  run.ask('1-1-story', `${HOSTILE}\n`.repeat(200));
  run.emit({ type: 'controller-ended' });
  await close();

  expect(requests.map(({ body }) => body.event)).toEqual(['parked', 'ended']);
  const [{ body, headers }] = requests;
  expect(headers).toMatchObject({
    'x-template': 'yes',
    'x-message': '{{.message}}',
    authorization: `Basic ${btoa('me:p@ss')}`,
  });
  expect(body).toMatchObject({ story: '1-1-story', mrkdwn: false, allowed_mentions: { parse: [] } });
  expect(body.message).toMatch(/Next: storyloop answer 1-1-story "…"$/);
  expect(body.text).toContain('&lt;!channel&gt;');
  expect(body.text).not.toMatch(/[<>]/);
  expect(body.content).toMatch(/^```\n[^`]{1,1990}\n```$/);
  expect(body.text + body.content + body.message).not.toMatch(ACTS_ON_TERMINAL);
});

test('a command and the desktop get hostile text as text', async () => {
  const run = makeRun(stories(1));
  const command = 'cat >> input; printf "%s\\n" "$STORYLOOP_EVENT $STORYLOOP_STORY $STORYLOOP_MESSAGE" >> variables';
  const { dir, read, close } = notify(run, [{ kind: 'command', command }, { kind: 'desktop' }]);
  for (const name of ['notify-send', 'osascript'])
    writeFileSync(join(dir, name), '#!/bin/sh\nprintf "%s\\n" "$@" >> desktop\n', { mode: 0o755 });
  vi.stubEnv('PATH', `${dir}:${process.env.PATH}`);
  run.ask('1-1-story', HOSTILE);
  await vi.waitFor(() => [read('variables'), read('desktop')], 30_000);
  await close();

  expect(read('variables')).toMatch(/^parked 1-1-story <script>/);
  for (const file of ['input', 'variables', 'desktop']) {
    expect(read(file)).toContain('$(touch pwned)');
    expect(read(file)).not.toMatch(ACTS_ON_TERMINAL);
  }
  if (process.platform === 'linux') expect(read('desktop')).toContain('&lt;script&gt;');
  expect(existsSync(join(dir, 'pwned'))).toBe(false);
});

test('notifiers that fail or hang are given up, hold up no other, and keep their address secret', async () => {
  const servers = await Promise.all([listen(() => {}), listen((response) => response.writeHead(404).end()), listen()]);
  const hooks = servers.map(({ host }) => ({ kind: 'webhook', url: `http://${host}/s3cret` }));
  const run = makeRun(stories(1));
  const commands = ['sleep 600', `echo cannot post to ${hooks[0].url}; exit 7`].map((command) => ({
    kind: 'command',
    command,
  }));
  const { read, stderr, close } = notify(run, [...hooks, ...commands]);
  run.ask('1-1-story', 'Why?');
  await close();

  expect(servers[2].requests).toHaveLength(2);
  const said = stderr.mock.calls.join('');
  expect(said.match(/notifier \d/g)).toEqual(['notifier 1', 'notifier 2', 'notifier 4', 'notifier 5']);
  expect(said).toContain('HTTP 404');
  expect(said + read('notify.log')).not.toContain('s3cret');
});

test('a flood of news becomes one message', async () => {
  const { requests, host } = await listen();
  const run = makeRun(stories(50));
  const { close } = notify(run, [{ kind: 'webhook', url: `http://${host}/` }]);
  for (const key of run.state.tasks.keys()) run.ask(key, 'Why?');
  await close();
  expect(requests).toHaveLength(1);
  expect(requests[0].body.message).toContain('Also: 1-1-story is parked');
});

test('a busy webhook gets the message again after the wait that it asks for, and only so often', async () => {
  const answers = [
    [429, '0.05'],
    [503, new Date(0).toUTCString()],
    [200, ''],
  ];
  const refusing =
    ([status, wait]) =>
    (response) =>
      response.writeHead(status, { 'Retry-After': wait }).end();
  const servers = await Promise.all([
    listen((response) => refusing(answers.shift())(response)),
    listen(refusing([429, '0'])),
    listen(refusing([429, '86400'])),
  ]);
  const message = { event: 'parked', title: 'Parked', message: 'Why?' };
  const sent = await Promise.allSettled(
    servers.map(({ host }) => post(`http://${host}/`, message, 30_000, new AbortController().signal)),
  );
  expect(sent.map(({ reason }) => reason?.message)).toEqual([
    undefined,
    'it answered HTTP 429',
    'it answered HTTP 429',
  ]);
  expect(servers.map(({ requests }) => requests.length)).toEqual([3, 4, 1]);
});

test('each step that needs a person is told of, and a tool call with its input', () => {
  const run = makeRun([{ key: 'run', kind: 'run', title: 'outage', flow: 'incident', needs: [] }]);
  const tracker = trackNews(run);
  const heard = [];
  run.listeners = [(event) => heard.push(...tracker.on(event).map(({ detail, next }) => [detail, next]))];
  const attempt = run.start('run', 'cause');
  run.emit({ type: 'approval-asked', task: 'run', step: 'go', question: 'Go on?' });
  run.step('run', 'impact', { kind: 'blocked', reason: 'Which shop?' });
  run.emit({
    type: 'tool-call-asked',
    task: 'run',
    step: 'cause',
    attempt,
    id: 'a',
    tool: 'page',
    input: { who: 'Ana' },
  });
  expect(heard).toEqual([
    ['Go on?', 'storyloop approve go'],
    ['Which shop?', 'storyloop answer impact "…"'],
    ['page who: Ana', 'storyloop approve cause:1'],
  ]);
});
