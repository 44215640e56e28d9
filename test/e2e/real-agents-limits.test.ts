import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readExit, readProgress } from '../../src/runner/folder.ts';
import { apiError, usageLimit } from '../rig/model-server.ts';
import { readyForDev, realSprint, WORK } from '../rig/real-sprint.ts';
import { until } from '../rig/sprint.ts';

/** Runs a sprint with no review, which would only be one more session. */
const RUN = ['run', '--skip', 'review'];
const inSeconds = (seconds) => Math.ceil(Date.now() / 1000) + seconds;

describe.each([
  ['claude', 'codex'],
  ['codex', 'claude'],
])('the real %s', (agent, other) => {
  test('at its usage limit hands the work over, and rests for all stories', async () => {
    const sprint = await realSprint({ ...readyForDev('1-1-a', '1-2-b'), subscription: true });
    sprint.script('1-1-a dev', { shell: 'echo half-way > begun.txt' }, usageLimit(agent, inSeconds(7200)), {
      shell: `cat begun.txt; ${WORK.dev}`,
    });

    await sprint.exits(0, ...RUN, '--jobs', '1', '--agent', `${agent},${other}`);

    expect(sprint.history()).toEqual([`${agent} 1 usage limit`, ...Array(2).fill(`${other} 1 passed`)]);
    expect(sprint.requests('1-1-a dev').at(-1).text).toMatch(/Work so far.*half-way/);
    expect(sprint.read('begun.txt')).toBe('half-way\n');
  });

  test('with no fallback waits for the reset, and resumes its session', async () => {
    const sprint = await realSprint({ subscription: true });
    sprint.script('1-1-a dev', { shell: WORK.dev }, () => usageLimit(agent, inSeconds(3)));

    await sprint.exits(0, ...RUN, '--agent', agent);

    const [limited, resumed] = sprint.attempts('dev');
    expect(sprint.history('dev')).toEqual([`${agent} 1 usage limit`, `${agent} 1 passed`]);
    expect(resumed.at).toBeGreaterThanOrEqual(limited.end.outcome.resetsAt);
    expect(resumed.end.session.id).toBe(limited.end.session.id);
  });

  test('pauses the run for a bad key and for an unknown model, backs off after a 529, and uses no attempt', async () => {
    const sprint = await realSprint();
    const refusals = [
      apiError(401, 'authentication_error', 'invalid x-api-key'),
      apiError(404, 'not_found_error', 'model: no-such-model'),
      apiError(529, 'overloaded_error', 'Overloaded'),
    ];
    // Each refusal lasts until an attempt has ended, however often the CLI retries by itself.
    const reply = () => {
      const refusal = refusals[sprint.attempts('dev').filter(({ end }) => end).length];
      if (refusal) sprint.script('1-1-a dev', reply);
      return refusal ?? { shell: WORK.dev };
    };
    sprint.script('1-1-a dev', reply);

    const badKey = await sprint.exits(3, ...RUN, '--agent', agent);
    expect(badKey.all).toMatch(/login/);
    const unknownModel = await sprint.exits(3, 'resume');
    expect(unknownModel.all).toMatch(/Name a model/);
    for (const { all } of [badKey, unknownModel]) expect(all).toContain('storyloop resume');
    await sprint.exits(0, 'resume');

    expect(sprint.history()).toEqual(
      ['environment', 'environment', 'transient', 'passed'].map((kind) => `${agent} 1 ${kind}`),
    );
  });

  const BIG = { shell: 'true', usage: { input_tokens: 100_000, total_tokens: 100_050 } };

  test('is stopped in flight by a cap in dollars and by one in tokens, and goes on under higher ones', async () => {
    const sprint = await realSprint();
    sprint.script('1-1-a dev', BIG, { hang: true });
    expect((await sprint.exits(3, ...RUN, '--agent', agent, '--budget', '0.2usd')).all).toContain('resume --budget');
    sprint.script('1-1-a dev', BIG, { hang: true });
    expect((await sprint.exits(3, 'resume', '--budget', '9usd', '--budget', '0.15Mtok')).all).toContain(
      'resume --budget',
    );
    sprint.script('1-1-a dev', { shell: WORK.dev });
    await sprint.exits(0, 'resume', '--budget', '9Mtok');

    expect(sprint.history()).toEqual(['interrupted', 'interrupted', 'passed'].map((kind) => `${agent} 1 ${kind}`));
    const [byDollars, byTokens, resumed] = sprint.attempts().map(({ end }) => end);
    for (const stopped of [byDollars, byTokens]) {
      expect(resumed.session.id).toBe(stopped.session.id);
      expect(stopped.usage.tokens).toBeGreaterThan(100_000);
    }
    expect(resumed.usage.tokens).toBeLessThan(5000);
  });

  test('keeps to a cap in dollars while the controller is dead', async () => {
    const sprint = await realSprint();
    const controller = sprint.cli('run', '--agent', agent, '--budget', '0.2usd');
    const afterTheKill = async () => {
      controller.kill('SIGKILL');
      await controller;
      return BIG;
    };
    sprint.script('1-1-a dev', afterTheKill, { hang: true });

    await controller;
    const attempts = join(sprint.runDir(), 'attempts');
    await until(() => expect(existsSync(join(attempts, readdirSync(attempts)[0], 'exit.json'))).toBe(true));
    await sprint.exits(3, 'resume');

    expect(sprint.attempts('dev').map(({ end }) => end.outcome.reason)).toEqual(['The budget ran out.']);
  });

  test('keeps to one cap in tokens together with another while the controller is dead', async () => {
    const sprint = await realSprint(readyForDev('1-1-a', '1-2-b'));
    const controller = sprint.cli('run', '--agent', agent, '--budget', '0.15Mtok');
    const attempts = () =>
      readdirSync(join(sprint.runDir(), 'attempts')).map((name) => join(sprint.runDir(), 'attempts', name));
    const afterTheKill = async () => {
      await until(() => expect(sprint.requests()).toHaveLength(2));
      controller.kill('SIGKILL');
      await controller;
      return BIG;
    };
    const afterTheOther = async () => {
      await until(() => expect(attempts().some((dir) => readProgress(dir)?.usage.tokens >= 100_000)).toBe(true));
      return BIG;
    };
    sprint.script('1-1-a dev', afterTheKill, { hang: true });
    sprint.script('1-2-b dev', afterTheOther, { hang: true });

    await controller;
    await until(() => expect(attempts().map((dir) => readExit(dir)?.endedBy)).toContain('budget'));
    await sprint.exits(3, 'resume');

    expect(sprint.attempts('dev').map(({ end }) => end.outcome.reason)).toContain('The budget ran out.');
  });
});
