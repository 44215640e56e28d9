import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { apiError, usageLimit } from '../rig/model-server.ts';
import { realProject, settingsFor } from './rig.ts';

const WAIT = { timeout: 60_000 };
const schema = {
  type: 'object',
  properties: { ok: { type: 'boolean' } },
  required: ['ok'],
  additionalProperties: false,
};

const isCodexSubagent = ({ headers }) => headers['x-codex-turn-metadata']?.includes('parent_thread_id');

/** Codex and its subagent ask side by side, in either order. The subagent is answered once its parent waits for it. */
function codexDelegates() {
  let parentWaits = () => {};
  const waiting = new Promise((resolve) => {
    parentWaits = resolve;
  });
  const answer = (request) => {
    if (isCodexSubagent(request)) return waiting.then(() => ({ text: 'Looked.' }));
    parentWaits();
    return { tool: 'wait_agent', ns: 'collaboration', input: { timeout_ms: 60_000 } };
  };
  return [
    { tool: 'spawn_agent', ns: 'collaboration', input: { task_name: 'look', message: 'Look around.' } },
    answer,
    answer,
  ];
}

describe.each([
  ['claude', { tokens: 1250, usd: 0.00504 }],
  ['codex', { tokens: 1050, usd: 0.0112 }],
])('the real %s', (kind, reply) => {
  function expectReplies({ usage }, count) {
    expect(usage.tokens).toBe(count * reply.tokens);
    expect(usage.usd).toBeCloseTo(count * reply.usd, 8);
  }

  test('counts each attempt alone, while it runs and after SIGTERM or SIGKILL', async () => {
    const { run, start, sent, server } = await realProject(kind);
    const first = await run([{ shell: 'true' }, { text: 'first-answer' }]);
    expectReplies(first, 2);

    let { session } = first;
    for (const signal of ['SIGTERM', 'SIGKILL']) {
      const asked = server.requests.length;
      const running = start([{ shell: 'true' }, { hang: true }], { resume: session });
      await vi.waitFor(() => expectReplies(running.reader.progress(), 1), WAIT);
      await vi.waitUntil(() => server.requests.length === asked + 2, WAIT);
      running.kill(signal);
      const killed = await running.report;
      expect(killed, signal).toMatchObject({ ending: { kind: 'crashed' }, usage: { estimated: true } });
      expectReplies(killed, 1);

      const last = await run([], { resume: killed.session });
      expect(last).toMatchObject({ ending: { kind: 'finished' }, text: 'Done.', session: { id: first.session.id } });
      expect(sent().text).toContain('first-answer');
      expectReplies(last, 1);
      session = last.session;
    }
  });

  test('counts a subagent', async () => {
    const { run, server } = await realProject(kind);
    const script =
      kind === 'claude'
        ? [{ tool: 'Agent', input: { description: 'Look', prompt: 'Look around.' } }]
        : codexDelegates();
    const report = await run(script);
    if (kind === 'codex') expect(server.requests.map(isCodexSubagent).sort()).toEqual([false, false, false, true]);
    else expect(server.requests.length).toBeGreaterThan(2);
    expectReplies(report, server.requests.length);
  });

  test('says that a session is lost', async () => {
    const { run } = await realProject(kind);
    const report = await run([], { resume: { id: '8c9cd1e0-d3e1-4c24-93b7-8143fcb0a4db', totals: null } });
    expect(report).toMatchObject({ ending: { kind: 'session lost' }, session: undefined });
  });

  test('gives the exact end of a usage limit, and resumes after it', async () => {
    const { run } = await realProject(kind, { subscription: true });
    const resetsAt = Math.floor(Date.now() / 1000) + 7200;
    const limited = await run([usageLimit(kind, resetsAt)]);
    expect(limited.ending).toMatchObject({ kind: 'usage limit', resetsAt: resetsAt * 1000 });
    expect((await run([], { resume: limited.session })).ending).toEqual({ kind: 'finished' });
  });

  test('is over soon after a bad key', async () => {
    const { start, server } = await realProject(kind);
    const session = start(Array(20).fill(apiError(401, 'authentication_error', 'invalid x-api-key')), {
      env: { CLAUDE_CODE_MAX_RETRIES: '10' },
    });
    await vi.waitUntil(() => session.reader.isOver(), WAIT);
    if (kind === 'claude') session.kill('SIGTERM');
    expect((await session.report).ending.kind).toBe('environment');
    expect(server.requests.length).toBeLessThan(6);
  });

  test('takes a refused connection for transient', async () => {
    const { run, server } = await realProject(kind);
    server.close();
    expect((await run([])).ending.kind).toBe('transient');
  });

  test('sends the chosen model and effort', async () => {
    const { run, sent } = await realProject(kind);
    const model = kind === 'claude' ? 'claude-opus-5-6' : 'some-model';
    expect((await run([], { model, effort: 'high', env: { CLAUDE_CODE_EFFORT_LEVEL: 'low' } })).model).toBe(model);
    const { body } = sent();
    expect([body.model, (body.output_config ?? body.reasoning).effort]).toEqual([model, 'high']);
  });

  test('gives a structured result, also on resume and with few tools', async () => {
    const { run, sent } = await realProject(kind);
    const answer = kind === 'claude' ? { tool: 'StructuredOutput', input: { ok: true } } : { text: '{"ok":true}' };
    const first = await run([answer], { outputSchema: schema, access: 'read', tools: ['Read'] });
    expect(first.output).toEqual({ ok: true });
    expect((await run([answer], { outputSchema: schema, resume: first.session })).output).toEqual({ ok: true });
    expect(sent().text).toContain('"ok":{"type":"boolean"}');
  });

  test.each([
    [{ type: 'array' }, [1, 2]],
    [
      {
        $schema: 'https://json-schema.org/draft/2020-12/schema',
        type: 'object',
        properties: { a: { type: 'string', format: 'date' } },
      },
      {},
    ],
  ])('falls back on the last message for %j', async (outputSchema, value) => {
    const { run, sent } = await realProject(kind);
    const answer = { text: `Here it is:\n\`\`\`json\n${JSON.stringify(value)}\n\`\`\`` };
    expect((await run([answer, answer], { outputSchema })).output).toEqual(value);
    expect(sent().body.text?.format).toBeUndefined();
  });

  test('passes its check, and fails it without a login', async () => {
    const { adapter, env, home, offline } = await realProject(kind);
    const settings = settingsFor(kind, { command: offline([kind]) });
    expect(await adapter.check(kind, settings, env)).toEqual([]);
    writeFileSync(join(home, '.codex/config.toml'), '');
    const { ANTHROPIC_API_KEY: _, ...loggedOut } = env;
    expect(await adapter.check(kind, settings, loggedOut)).toMatchObject([
      { message: `The agent "${kind}" is not logged in.` },
    ]);
  });
});

test('the real claude stops at its dollar cap', async () => {
  const { run } = await realProject('claude');
  const report = await run(Array(9).fill({ shell: 'true' }), { maxUsd: 0.012 });
  expect(report).toMatchObject({ ending: { kind: 'over budget' }, usage: { tokens: 3750 } });
});
