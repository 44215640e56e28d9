import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { createBegunSprint, ready, UNREVIEWED } from '../rig/begun.ts';
import { ARTIFACTS, BOARD } from '../rig/sprint.ts';

test('a story that has git ignore the artifacts loses no file of a later story', async () => {
  const sprint = await createBegunSprint({ board: { ...ready('1-1-a'), '1-2-b': 'backlog' } });
  sprint.puppet.on('1-1-a dev', (call) => [call.work(), call.write('.gitignore', '_bmad-output/\n')]);
  await sprint.exits(0, 'run', ...UNREVIEWED);
  for (const key of ['1-1-a', '1-2-b']) expect(sprint.read(`${ARTIFACTS}/${key}.md`)).toContain('- [x] Test it');
  expect([sprint.read(BOARD).match(/: done/g).length, sprint.git('status', '--porcelain')]).toEqual([3, '']);
});

test.each([
  ['a rule that a scaffolder drops', true],
  ['a rule that was never committed', false],
])('artifacts that are ignored by %s stay out of every commit', async (_, isCommitted) => {
  const sprint = await createBegunSprint({ commit: false, files: { '.gitignore': '_bmad-output/\n' } });
  sprint.write('_bmad-output/planning-artifacts/prd.md', 'Our private plans\n');
  sprint.git('add', '.storyloop', ...(isCommitted ? ['.gitignore'] : []));
  sprint.git('commit', '-qm', 'start');
  sprint.puppet.on('dev', (call) => {
    call.work();
    if (isCommitted) call.write('.gitignore', 'dist\n');
    call.sh('git add -Af && git commit -qm scaffold');
  });
  const review = sprint.puppet.hold('review');
  const run = sprint.exits(0, 'run');
  const call = await review;
  expect(sprint.git('log', '--all', '--name-only')).not.toContain('_bmad-output');
  call.finish();
  await run;

  expect(sprint.git('log', '--all', '--name-only')).not.toContain('_bmad-output');
  expect(sprint.git('status', '--porcelain')).not.toContain('_bmad-output');
  expect(sprint.read(BOARD)).toContain('1-1-a: done');
  expect(sprint.read(`${ARTIFACTS}/1-1-a.md`)).toContain('- [x] Test it');
});

test('no secret reaches a ref, a prompt, the run or an export, also when its story parks for it', async () => {
  const secrets = ['T4kq9ZbW2xLm7RcV0nYp', 'Ab3/x9+Qr7LmZ0Ks==', '0f3a9c1be2d74655a8b0c9d1', 'only-in-this-terminal-7'];
  const token = `ghp_${'a1B2c3'.repeat(6)}`;
  const sprint = await createBegunSprint({
    files: {
      '.gitignore': '.env\n.npmrc\n.envrc\n',
      '.env': `ALERTS=https://hooks.kites.test/services/${secrets[0]}\nAPP_URL=http://localhost:3000\n`,
      '.envrc': `export STORAGE="AccountName=kites;AccountKey=${secrets[1]};"\n`,
      '.npmrc': `//npm.kites.test/:_authToken=${secrets[2]}\n`,
    },
    config: { copy: ['.env', '.npmrc', '.envrc'], verify: ['test ! -e broken || ! cat .env .npmrc .envrc'] },
    env: { DEPLOY_KEY: secrets[3] },
  });
  sprint.puppet.on('dev', (call) => {
    call.work();
    if (call.attempt === 1) return call.write('broken', '');
    if (call.attempt > 2) return call.block('May I?');
    call.write('token.js', token);
    call.sh('rm broken; cat .env .npmrc .envrc > .env.example; echo $DEPLOY_KEY > key; git add -A; git commit -qm x');
  });
  await sprint.exits(3, 'run');
  delete sprint.env.DEPLOY_KEY;
  await sprint.exits(0, 'ui', '--export', '../run.html', '--details');

  const [, second, third] = sprint.puppet.calls;
  expect(second.prompt).toContain('APP_URL=http://localhost:3000');
  for (const fault of ['.env.example holds the value of a secret (', 'key holds', 'token.js holds what has the shape'])
    expect(third.prompt).toContain(fault);
  const stored = globSync('**', { cwd: sprint.runDir(), absolute: true }).map((file) => readFileSync(file, 'utf8'));
  const seen = [
    sprint.git('log', '--all', '-p'),
    sprint.read('../run.html'),
    second.prompt,
    third.prompt,
    ...stored,
  ].join();
  expect([...secrets, token].filter((secret) => seen.includes(secret))).toEqual([]);
  expect(sprint.git('show', 'storyloop/1-1-a:.env.example')).toContain('APP_URL=http://localhost:3000');
  expect(third.read('key')).toContain(secrets[3]);
  expect(statSync(join(sprint.root, 'run.html')).mode & 0o077).toBe(0);

  // An export replaces an earlier one, and no page of the user's.
  await sprint.exits(0, 'ui', '--export', '../run.html');
  sprint.write('index.html', '<!doctype html><title>Kites</title>');
  await sprint.exits(2, 'ui', '--export', 'index.html');
});
