import { once } from 'node:events';
import { readdirSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { basename, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { createBegunSprint, UNREVIEWED } from '../rig/begun.ts';
import { createSprint } from '../rig/sprint.ts';
import { serve } from './rig.ts';

async function served() {
  const sprint = await createSprint();
  sprint.puppet.on('create', (call) => call.block('Which colour?'));
  await sprint.exits(3, 'run');
  return clientOf(sprint);
}

async function clientOf(sprint) {
  const url = new URL((await serve(sprint)).url);
  const ask = async (path, { query = url.search, headers = {}, body = undefined } = {}) => {
    const sent = request(url.origin + path + query, { method: body === undefined ? 'GET' : 'POST', headers });
    const [response] = await once(sent.end(body), 'response');
    return { status: response.statusCode, headers: response.headers, text: await text(response) };
  };
  return { sprint, url, ask, run: `/runs/${basename(sprint.runDir())}` };
}

const SKIP = JSON.stringify({ type: 'skipped', task: '1-1-a' });

test('every route refuses a request with no token, or a foreign Host or Origin', async () => {
  const { sprint, url, ask, run } = await served();
  const before = sprint.events();
  expect(url.hostname).toBe('127.0.0.1');
  const refusals = [
    [401, { query: '' }],
    [401, { query: '?token=' }],
    [401, { query: `${url.search}x` }],
    [401, { query: '?ticket=x' }],
    [403, { headers: { host: `example.com:${url.port}` } }],
    [403, { headers: { origin: 'http://example.com' } }],
    [403, { headers: { origin: 'http://127.0.0.1:1' } }],
    [403, { headers: { origin: 'null' } }],
  ];
  for (const [path, body] of [['/'], [`${run}/state`], ['/runs'], [`${run}/attempts/1`], [`${run}/actions`, SKIP]])
    for (const [status, options] of refusals)
      expect((await ask(path, { ...options, body })).status, `${path} ${JSON.stringify(options)}`).toBe(status);
  expect(sprint.events()).toEqual(before);

  const { headers } = await ask('/');
  expect(headers).toMatchObject({ 'referrer-policy': 'no-referrer', 'cache-control': 'no-store' });
  expect(headers['content-security-policy']).toMatch(/^default-src 'none'; script-src 'sha256-[^ ]+';/);
  expect((await ask(`${run}/actions`, { body: SKIP, headers: { origin: url.origin } })).status).toBe(200);
  expect(sprint.events().at(-1)).toMatchObject({ type: 'skipped' });
});

test('a request that makes no sense says why, and changes nothing', async () => {
  const { sprint, url, ask, run } = await served();
  const before = sprint.events();
  const bad = [
    [run, '{', 'not something'],
    [run, '{"type":"controller-ended"}', 'not something'],
    [run, '{"type":"answered","task":"1-1-a","text":" "}', 'not something'],
    [run, '{"type":"approved","task":"1-1-a"}', 'not waiting for an approval'],
    [run, '{"type":"resumed","budget":"lots"}', 'lots'],
    [run, JSON.stringify({ type: 'answered', task: '1-1-a', text: 'x'.repeat(70_000) }), 'limit of 64 KB'],
    ['/runs/0-earlier', SKIP, 'no longer stored'],
    [run, '{"type":"answered","task":"1-1-a","text":"Red","seen":"another question"}', 'has moved on'],
  ];
  for (const [path, body, said] of bad) expect((await ask(`${path}/actions`, { body })).text).toContain(said);
  expect(sprint.events()).toEqual(before);
  expect((await ask(`${run}/attempts/99`)).status).toBe(404);
  expect((await sprint.exits(2, 'ui', '--port', url.port)).stderr).toContain('is in use');
  expect((await sprint.exits(2, 'ui', '--port', 'http')).stderr).toContain('takes a number');
});

test('an answer to the rework of a story that has been undone since is refused', async () => {
  const sprint = await createBegunSprint();
  await sprint.exits(0, 'run', ...UNREVIEWED);
  sprint.puppet.on('dev', (call) => call.block('How quick?'));
  await sprint.exits(3, 'rework', '1.1', 'be quicker');
  const { run, ask } = await clientOf(sprint);
  const [{ key }] = sprint.events()[0].plan.tasks;
  await sprint.exits(0, 'undo', '1.1');

  const body = JSON.stringify({ type: 'answered', task: key, text: 'Very' });
  expect((await ask(`${run}/actions`, { body })).text).toContain('another run has undone 1-1-a');
});

test('of a huge transcript, the start and the end are sent', async () => {
  const { sprint, ask, run } = await served();
  const attempts = join(sprint.runDir(), 'attempts');
  writeFileSync(join(attempts, readdirSync(attempts)[0], 'output.log'), `start\n${'noise\n'.repeat(5e6)}end\n`);
  const { transcript } = JSON.parse((await ask(`${run}/attempts/1`)).text);
  expect(transcript.length).toBeLessThan(210_000);
  expect(transcript).toMatch(/^start\n.*\[28\.4 MB left out.*\nend\n$/s);
});
