import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { apiError, usageLimit } from '../rig/model-server.ts';
import { personRuns, processes } from '../rig/person.ts';
import { readyForDev, realSprint, WORK } from '../rig/real-sprint.ts';
import { createSprint, until } from '../rig/sprint.ts';
import { runLoop } from '../rig/steps.ts';

/** Runs a sprint with no review, which would only be one more session. */
const RUN = ['run', '--skip', 'review'];

async function interactiveSprint({ config = {}, ...options } = {}) {
  const sprint = await realSprint({ ...options, config: { agents: { claude: { mode: 'interactive' } }, ...config } });
  sprint.answerDialogs();
  return sprint;
}

/** A reply that the model holds back until the test gives it. */
function heldReply() {
  const held = {};
  const given = new Promise((give) => Object.assign(held, { give }));
  held.asked = new Promise((asked) => {
    held.reply = () => {
      asked();
      return given;
    };
  });
  return held;
}

test('the TUI does a story with the same gates, sandbox and counting', async () => {
  const secret = 'sk-service-7c41e9a02b6d';
  const sprint = await interactiveSprint({ env: { SERVICE_API_KEY: secret } });
  const stray = join(sprint.dir, 'stray');
  sprint.script(
    '1-1-a dev',
    { tool: 'Write', input: { file_path: stray, content: 'x' } },
    { shell: `${WORK.dev}; touch broken ${stray}; echo "key=$SERVICE_API_KEY"` },
    { text: 'first-answer' },
    { shell: 'rm broken' },
  );

  await sprint.exits(0, ...RUN);

  const [first, second] = sprint.attempts('dev');
  expect(sprint.history()).toEqual(['claude 1 gate failed', 'claude 2 passed']);
  expect(sprint.requests()[0].text).toContain('cc_entrypoint=cli');
  expect(sprint.requests('1-1-a dev')[3].text).toMatch(/first-answer.*<evidence>/);
  expect(second.end.session.id).toBe(first.end.session.id);
  expect(existsSync(stray)).toBe(false);
  // The TUI also asks for titles, and the reply to one may come too late for it.
  const counted = (await sprint.status()).usage.tokens / 1250;
  expect(counted).toBeGreaterThanOrEqual(sprint.requests().length);
  expect(counted).toBeLessThanOrEqual(sprint.rig.server.replies());
  expect(sprint.runFiles()).toContain('key=[masked]');
  expect(sprint.runFiles()).not.toContain(secret);
  expect((await processes()).filter(({ command }) => command.includes(sprint.top))).toEqual([]);
});

test('the dialogs of a first start and of a folder that is not trusted pause the run, with what to do', async () => {
  const sprint = await realSprint({ config: { agents: { claude: { mode: 'interactive' } } } });
  async function pausesFor(dialog, ...args) {
    const { all } = await sprint.exits(3, ...args);
    expect(sprint.attempts('dev').at(-1).end.outcome.reason).toMatch(dialog);
    expect(all).toContain('Run `claude` once in');
  }

  await pausesFor(/first-run/, ...RUN);
  sprint.answerDialogs({ trust: false });
  await pausesFor(/trust/i, 'resume');
  sprint.answerDialogs();
  await sprint.exits(0, 'resume');

  expect(sprint.history('dev')).toEqual(['claude 1 environment', 'claude 1 environment', 'claude 1 passed']);
});

test('a usage limit is waited out, and a bad key pauses the run', async () => {
  const sprint = await interactiveSprint({ subscription: true });
  let resetsAt = 0;
  const limit = () => {
    resetsAt = Math.ceil(Date.now() / 1000) + 5;
    return usageLimit('claude', resetsAt);
  };
  sprint.script('1-1-a dev', limit, ...Array(9).fill(apiError(401, 'authentication_error', 'invalid token')));

  expect((await sprint.exits(3, 'run')).all).toContain('claude auth login');

  expect(sprint.history()).toEqual(['claude 1 usage limit', 'claude 1 environment']);
  expect(sprint.attempts()[0].end.outcome.resetsAt).toBe(resetsAt * 1000);
});

test('a token cap stops the TUI in flight, also for what a subagent uses', async () => {
  const sprint = await interactiveSprint();
  sprint.script('1-1-a dev', { tool: 'Agent', input: { description: 'Look', prompt: 'for one step: `look`' } });
  sprint.script('look', { shell: 'true', usage: { input_tokens: 100_000 } }, { hang: true });

  await sprint.exits(3, 'run', '--budget', '0.05Mtok');

  expect(sprint.history()).toEqual(['claude 1 interrupted']);
  expect((await sprint.status()).usage.tokens).toBeGreaterThan(100_000);
});

test('steps that are interactive by themselves keep to their `output` and their `timeout`', async () => {
  const interactive = (fields) => ({ mode: 'interactive', access: 'read', attempts: 1, ...fields });
  const files = runLoop({
    plain: { access: 'read' },
    list: interactive({ output: { type: 'array' } }),
    hang: interactive({ timeout: '20s' }),
  });
  const sprint = await realSprint({ board: null, needs: undefined, files });
  sprint.answerDialogs();
  sprint.script('list', { text: '[1, 2]' });
  sprint.script('hang', { hang: true });

  await sprint.exits(3, 'run', '--loop', 'mine');

  expect(sprint.attempts().map(({ end }) => end.outcome)).toMatchObject([
    { kind: 'passed' },
    { kind: 'passed', output: [1, 2] },
    { kind: 'timed out' },
  ]);
  expect(sprint.requests().map(({ label }) => label)).toContain('hang');
  for (const { label, text } of sprint.requests())
    expect(text.includes('cc_entrypoint=cli'), label).toBe(label !== 'plain');
});

test("a project's Stop hook can send Claude back to work", async () => {
  const command = `grep -q '"stop_hook_active":true' || { sleep 1; echo Not yet >&2; exit 2; }`;
  const settings = JSON.stringify({ hooks: { Stop: [{ hooks: [{ type: 'command', command }] }] } });
  const sprint = await interactiveSprint({
    files: { ...readyForDev('1-1-a').files, '.claude/settings.json': settings },
  });
  sprint.script('1-1-a dev', { text: 'Too early.' }, { shell: WORK.dev });

  await sprint.exits(0, ...RUN);

  expect(sprint.history('dev')).toEqual(['claude 1 passed']);
});

test('a TUI outlives its controller, and is adopted, and someone who only watches holds nothing up', async () => {
  const sprint = await interactiveSprint();
  const held = heldReply();
  sprint.script('1-1-a dev', held.reply);
  const controller = sprint.cli(...RUN);
  await held.asked;
  await (await personRuns(sprint, 'attach')).see('Your task is in');
  controller.kill('SIGKILL');
  await controller;

  const resumed = sprint.exits(0, 'resume');
  held.give({ shell: WORK.dev });
  await resumed;

  expect(sprint.history('dev')).toEqual(['claude 1 passed']);
  expect(sprint.requests('1-1-a dev')).toHaveLength(2);
});

test.each([
  ['/exit', (person, hasEnded) => person.submit('/exit', hasEnded)],
  ['detaching', (person) => person.press('C-b', 'd')],
])('a person who is typing when the turn ends keeps the session until %s', async (_, leave) => {
  const sprint = await interactiveSprint();
  const held = heldReply();
  sprint.script('1-1-a dev', held.reply, { shell: WORK.dev }, { text: 'later-answer' });
  const run = sprint.exits(0, ...RUN);
  await held.asked;
  const person = await personRuns(sprint, 'attach');
  await person.see('If you type here');
  // tmux counts in seconds, and attaching is activity too.
  await until(async () => {
    await person.press('BSpace');
    const [attached, active] = (
      await sprint.tmux('list-clients', '-F', '#{client_created} #{client_activity}')
    ).stdout.split(' ');
    expect(active).not.toBe(attached);
  });
  await person.type('use ta');

  held.give({ text: 'Tabs or spaces?' });
  await person.see('Tabs or spaces?');
  await person.submit('bs please', () => sprint.requests().length > 1);
  await person.see('later-answer');
  await person.resize(97);
  await until(async () => expect(await person.screen()).toMatch(/^─{97}\n❯[^\n]*\n─{97}$/m));
  expect(sprint.history()).toEqual(['claude 1 undefined']);
  await leave(person, async () => !(await person.screen()).includes('later-answer'));
  await until(() => expect(sprint.history('dev')).toEqual(['claude 1 passed']));
  await person.closeTerminal();
  await run;

  expect(sprint.requests()[1].text).toContain('use tabs please');
});

test('an interactive step that would go to another kind of agent is refused before the run', async () => {
  const sprint = await createSprint({
    files: { '.storyloop/steps/25-talk.md': '---\nmode: interactive\n---\nTalk.\n' },
  });

  expect((await sprint.exits(2, 'run')).stderr).toContain('--agent talk=claude');
  expect(sprint.puppet.calls).toEqual([]);
});
