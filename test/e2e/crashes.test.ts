import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createBegunSprint, inReview, UNREVIEWED } from '../rig/begun.ts';
import { isAlive } from '../rig/processes.ts';
import { reject } from '../rig/puppet.ts';
import { createSprint, until } from '../rig/sprint.ts';

const EPIC = { 'epic-1': 'backlog', '1-1-a': 'backlog', 'epic-1-retrospective': 'optional' };
const STEPS = ['create', 'dev', 'review', 'fix', 'review', 'retro'];

async function killed(controller) {
  controller.kill('SIGKILL');
  await controller;
}

function cutJournalBeforeLastEnd(sprint) {
  const journal = join(sprint.runDir(), 'journal.jsonl');
  const ended = sprint.events().findLastIndex(({ type }) => type === 'attempt-ended');
  writeFileSync(journal, `${readFileSync(journal, 'utf8').split('\n').slice(0, ended).join('\n')}\n`);
}

/** A command that, the first time it runs once `armed` holds, says so and then waits to be killed. */
const trap = (armed, name = 'trapped') =>
  `if ${armed} && ! test -e "$HOME/${name}"; then echo $$ > "$HOME/${name}"; exec sleep 600; fi`;
const trapped = ({ env }, name = 'trapped') =>
  until(() => Number(/\d+/.exec(readFileSync(join(env.HOME, name), 'utf8'))[0]));

test.each(['is still running', 'has finished'])(
  'after kill -9 of the controller in each step, resume adopts an agent that %s',
  { timeout: 300_000 },
  async (agent) => {
    const sprint = await createSprint({ board: EPIC });
    const held = [...new Set(STEPS)].map(sprint.puppet.hold);
    let controller = sprint.cli('run');

    for (const [resumes, next] of held.entries()) {
      const call = await next;
      await killed(controller);
      expect((await sprint.status()).state, call.step).toBe('interrupted');

      if (call.step === 'review') reject(call);
      else call.work();
      if (agent === 'has finished') {
        call.exit();
        await call.gone;
      }
      controller = sprint.cli('resume');
      await until(() =>
        expect(
          sprint.events().filter(({ type }) => type === 'resumed'),
          call.step,
        ).toHaveLength(resumes + 1),
      );
      call.exit();
    }

    const { exitCode, all } = await controller;
    expect(exitCode, all).toBe(0);
    expect(sprint.puppet.calls.map((each) => each.step)).toEqual(STEPS);
    expect(sprint.subjects()).toHaveLength(2);
  },
);

test('after kill -9 of the controller in the tests or a commit hook, that process ends and the story lands once', async () => {
  const hooks = ['pre-commit', 'post-commit'];
  const sprint = await createBegunSprint({ config: { verify: [`touch litter-$$; ${trap('test -d src', 'tests')}`] } });
  for (const hook of hooks) sprint.write(`.git/hooks/${hook}`, `#!/bin/sh\n${trap('true', hook)}\n`, { mode: 0o755 });

  for (const place of ['tests', ...hooks]) {
    const controller = sprint.cli(place === 'tests' ? 'run' : 'resume');
    const pid = await trapped(sprint, place);
    await killed(controller);
    await until(() => expect(isAlive(pid), place).toBe(false));
  }
  await sprint.exits(0, 'resume');

  expect(sprint.puppet.calls.map(({ step }) => step)).toEqual(['dev', 'review']);
  expect(sprint.subjects()).toEqual(['feat(1-1-a): a']);
  expect(sprint.git('ls-files', 'litter*', 'src')).toBe('src/1-1-a.txt');
});

test('a landing that got through before the journal heard of it is not made again', async () => {
  const sprint = await createBegunSprint();
  sprint.puppet.on('dev', (call) => [call.work(), sprint.write('src/1-1-a.txt', 'in the way')]);
  await sprint.exits(3, 'run', ...UNREVIEWED);
  cutJournalBeforeLastEnd(sprint);
  sprint.git('clean', '-fq', 'src');

  await sprint.exits(0, 'resume');

  expect(sprint.subjects()).toEqual(['feat(1-1-a): a']);
});

test('after a reboot the step goes on with the work so far, and uses no attempt', async () => {
  const sprint = await createBegunSprint();
  const controller = sprint.cli('run', ...UNREVIEWED);
  const call = await sprint.puppet.hold('dev');
  call.write('src/half.txt', 'half\n');
  await killed(controller);
  await sprint.tmux('kill-server');
  await call.gone;

  await sprint.exits(0, 'resume');

  expect(sprint.puppet.calls[1]).toMatchObject({
    step: 'dev',
    attempt: 1,
    prompt: expect.stringContaining('Work so far'),
  });
  expect(sprint.read('src/half.txt')).toBe('half\n');
});

test('a parked story comes back from its branch when its worktree is gone', async () => {
  const sprint = await createBegunSprint();
  sprint.puppet.on('review', (call) => call.block('Is this right?'));
  await sprint.exits(3, 'run');
  sprint.puppet.calls[0].sh('rm -rf "$HOME/.local"');
  sprint.puppet.on('review', (call) => call.work());

  await sprint.exits(0, 'retry', '1.1');
  await sprint.exits(0, 'resume');

  expect(sprint.read('src/1-1-a.txt')).toBe('1-1-a\n');
  expect(sprint.puppet.calls.map(({ step }) => step)).toEqual(['dev', 'review', 'review']);
});

test('a second controller is refused, and so is a new run over one that was cut off', async () => {
  const sprint = await createBegunSprint();
  const controller = sprint.cli('run', ...UNREVIEWED);
  const call = await sprint.puppet.hold('dev');
  for (const command of ['run', 'resume']) expect((await sprint.exits(2, command)).stderr).toContain('already running');
  await killed(controller);
  expect((await sprint.exits(2, 'run', ...UNREVIEWED)).stderr).toContain('storyloop resume');

  await sprint.exits(0, 'stop');
  await call.gone;
  await sprint.exits(0, 'run', ...UNREVIEWED);

  expect(sprint.puppet.calls.map(({ step }) => step)).toEqual(['dev', 'dev']);
});

test.each(['Ctrl-C', 'stop', 'a timeout'])('%s ends the whole process tree, and the work is kept', async (cause) => {
  const dev = '---\ngate: [{status: review}]\nattempts: 1\ntimeout: 20s\n---\nWork.\n';
  const sprint = await createBegunSprint({ files: cause === 'a timeout' ? { '.storyloop/steps/20-dev.md': dev } : {} });
  const controller = sprint.cli('run');
  const call = await sprint.puppet.hold('dev');
  call.write('src/half.txt', 'half\n');
  call.spawn(trap('true'));
  const daemon = await trapped(sprint);

  if (cause === 'Ctrl-C') controller.kill('SIGINT');
  if (cause === 'stop') await sprint.exits(0, 'stop');

  expect((await controller).exitCode).toBe(cause === 'a timeout' ? 3 : 130);
  expect([call.pid, daemon].filter(isAlive)).toEqual([]);
  expect(sprint.git('show', 'storyloop/1-1-a:src/half.txt')).toBe('half');
  await until(() => expect(existsSync(call.env.STORYLOOP_TMP)).toBe(false));
});

test('a silent agent is ended', async () => {
  const sprint = await createBegunSprint({ config: { stall: '15s' } });
  const run = sprint.exits(0, 'run', ...UNREVIEWED);
  await sprint.puppet.hold('dev');
  await run;

  expect(sprint.puppet.calls[1].prompt).toContain('silent for 15s');
});

test('a detached run goes on by itself, with the environment that it was started in', async () => {
  const sprint = await createBegunSprint({ env: { SERVICE_API_KEY: 'sk-test-5f1c9a7e0b2d4c68' } });
  const held = sprint.puppet.hold('dev');
  await sprint.exits(0, 'run', '--detach', ...UNREVIEWED);
  const call = await held;

  expect((await sprint.status()).state).toBe('running');
  expect(call.env.SERVICE_API_KEY).toBe(sprint.env.SERVICE_API_KEY);
  expect((await sprint.tmux('show-environment', '-g')).stdout).not.toContain('sk-test');
  call.finish();
  await sprint.exits(0, 'wait');
  expect(sprint.subjects()).toHaveLength(1);
});

test('a review that changed code is not passed by judging it again, after a crash that follows the undoing', async () => {
  const sprint = await createBegunSprint({ board: inReview('1-1-a'), files: { 'src/1-1-a.txt': '1-1-a\n' } });
  const controller = sprint.cli('run');
  const review = await sprint.puppet.hold('review');
  await sprint.exits(0, 'pause');
  await until(() => expect(sprint.events().map(({ type }) => type)).toContain('paused'));
  review.write('src/1-1-a.txt', 'mended by the reviewer\n');
  review.finish();
  await controller;
  cutJournalBeforeLastEnd(sprint);

  await sprint.exits(0, 'resume');

  expect(sprint.puppet.calls.map(({ step }) => step)).toEqual(['review', 'fix', 'review']);
});

test('Ctrl-C during the tests does not have the agent that had finished run again', async () => {
  const sprint = await createBegunSprint({ config: { verify: [trap('test -d src')] } });
  const controller = sprint.cli('run');
  await trapped(sprint);
  controller.kill('SIGINT');
  expect((await controller).exitCode).toBe(130);

  await sprint.exits(0, 'resume');

  expect(sprint.puppet.calls.map(({ step }) => step)).toEqual(['dev', 'review']);
});

test('undelivered work whose run folder is gone is named before any of it is done again', async () => {
  const sprint = await createBegunSprint();
  sprint.puppet.on('dev', (call) => [call.work(), sprint.write('src/1-1-a.txt', 'in the way')]);
  await sprint.exits(3, 'run', ...UNREVIEWED);
  sprint.git('clean', '-fdxq');
  rmSync(join(sprint.dir, '.git/storyloop/runs'), { recursive: true });

  const [, ref] = /git merge (\S+)\./.exec((await sprint.exits(2, 'run', ...UNREVIEWED)).stderr);
  sprint.git('merge', '-q', ref);

  await sprint.exits(0, 'run', ...UNREVIEWED);
  expect(sprint.puppet.calls).toHaveLength(1);
});
