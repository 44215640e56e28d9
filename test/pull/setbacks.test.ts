import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { readyForDev } from '../rig/real-sprint.ts';
import { createSprint, until } from '../rig/sprint.ts';
import { callsOf, pullOf, sprintOnGitHub } from './rig.ts';

// Each of these starts storyloop many times over.
vi.setConfig({ testTimeout: 300_000 });

test('after a kill at each point there is one pull request, and no reply twice', async () => {
  const { sprint, github, puppet } = await sprintOnGitHub();
  github.ci(() => ({ test: 'success' }));
  puppet.on('pr-comment', (call) => {
    call.write('asked', 'x\n');
    call.output({ reply: 'Done.' });
  });
  const killAt = async (operation, when, ...args) => {
    const arrived = github.hold(operation, when);
    const running = sprint.cli(...args);
    const release = await Promise.race([arrived, running.then(({ all }) => Promise.reject(new Error(all)))]);
    running.kill('SIGKILL');
    await running;
    if (when === 'after') await release();
  };
  await killAt('git/push', 'after', 'run', '--pr');
  await killAt('pulls/create', 'before', 'resume');
  await killAt('pulls/create', 'after', 'resume');
  const thread = github.thread('maria', 'Add it.');
  await killAt('git/push', 'after', 'resume');
  await killAt('pulls/create-reply-for-review-comment', 'after', 'resume');
  await killAt('checks/list-for-ref', 'after', 'resume');
  await sprint.exits(0, 'resume');

  expect(github.pulls).toMatchObject([{ draft: false }]);
  expect(thread.comments().map(({ author }) => author)).toEqual(['maria', 'tess']);
  expect(puppet.calls.map(({ step }) => step)).toEqual(['dev', 'review', 'pr-comment', 'pr-review']);
  expect(github.head.git('rev-list', '--count', `main..${github.pulls[0].branch}`)).toBe('2');
});

test('stories go on with the network down, repairs are bounded, and what fails on the base is only named', async () => {
  const { sprint, github, puppet } = await sprintOnGitHub({ config: { ci_rounds: 1 } });
  const start = github.base.tip('main');
  github.ci(({ commit, read }) => ({
    audit: { result: 'failure', log: 'old advisory' },
    test: commit === start || read('try-2') ? 'success' : { result: 'failure', log: 'still red' },
  }));
  puppet.on('pr-ci', (call) => call.write(`try-${callsOf(puppet, 'pr-ci').length}`, 'x\n'));
  puppet.on('1-1-a dev', (call) => {
    github.down();
    call.work();
  });
  const running = sprint.cli('run', '--pr', '--skip', 'review');
  await until(() => expect(sprint.events()).toContainEqual(expect.objectContaining({ type: 'pull-blocked' })));
  expect(await sprint.status()).toMatchObject({
    stories: [{ state: 'done' }],
    pullRequest: { state: 'not pushed', obstacle: { waits: true, reason: expect.stringContaining('could not reach') } },
  });
  github.up();
  const { exitCode, all } = await running;
  expect(exitCode, all).toBe(3);
  expect(all).toMatch(/test failed, after 1 repair: http/);
  expect(callsOf(puppet, 'pr-ci').map(({ prompt }) => /old advisory|still red/.exec(prompt)[0])).toEqual(['still red']);

  await sprint.exits(0, 'retry', 'ci-2');
  expect((await sprint.exits(3, 'resume')).all).toContain('audit failed, and so it does on main');
  expect(callsOf(puppet, 'pr-ci')).toHaveLength(2);
  expect(await pullOf(sprint)).toMatchObject({ state: 'draft', ci: { state: 'failed' } });
});

test('nothing is pushed unasked, doctor checks the way, and `pr` leaves the branch of the user alone', async () => {
  const { sprint, github, puppet } = await sprintOnGitHub();
  await sprint.exits(0, 'run', '--skip', 'review');
  puppet.on('dev', (call) => [call.work(), call.write('sorted.txt', 'newest first\n')]);
  await sprint.exits(0, 'rework', '1.1', 'sort newest first');
  expect(github.requests()).toEqual([]);
  const story = sprint.git('rev-parse', 'HEAD');
  sprint.write('private.txt', 'mine\n');
  sprint.commit();
  const mine = sprint.git('rev-parse', 'HEAD');

  github.grant('tess', 'read');
  expect((await sprint.exits(2, 'doctor', '--pr')).all).toMatch(/FAIL .*push/);
  github.grant('tess', 'write');
  expect((await sprint.exits(2, 'pr', '--base', 'develop')).all).toContain('origin has no branch develop');

  const { all } = await sprint.exits(0, 'pr', '--branch', 'kites');
  expect(all).toContain('no CI seen');
  expect(all).not.toContain('CI passed');
  const body = expect.stringMatching(/Run 1-.*src\/1-1-a\.txt.*Rework of 1\.1.*sorted\.txt/s);
  expect(github.pulls).toMatchObject([{ branch: 'kites', draft: false, title: 'Story 1.1: a', body }]);
  expect([github.head.tip('kites'), sprint.git('rev-parse', 'main')]).toEqual([story, mine]);
});

test('on another forge the branch is pushed, and the body is left in a file', async () => {
  const sprint = await createSprint(readyForDev('1-1-a'));
  expect((await sprint.exits(2, 'run', '--pr')).all).toContain('git remote add origin');
  const remote = join(sprint.root, 'remote.git');
  sprint.git('clone', '-q', '--bare', '.', remote);
  sprint.git('remote', 'add', 'origin', remote);
  const { all } = await sprint.exits(0, 'run', '--skip', 'review', '--pr', '--branch', 'kites');
  expect(all).toContain('Next: open one from kites into main');
  expect(sprint.git('-C', remote, 'show', 'kites:src/1-1-a.txt')).toBe('1-1-a');
  expect(readFileSync((await pullOf(sprint)).bodyFile, 'utf8')).toContain('1-1-a');
});
