import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { apart, createBegunSprint, ready, UNREVIEWED } from '../rig/begun.ts';
import { reject } from '../rig/puppet.ts';
import { ARTIFACTS, BOARD, createSprint } from '../rig/sprint.ts';

const EPIC = { 'epic-1': 'backlog', '1-1-a': 'backlog', '1-2-b': 'backlog', 'epic-1-retrospective': 'optional' };

test('a run takes the active epic to one commit per story and a retrospective, and leaves nothing behind', async () => {
  const sprint = await createSprint({ board: { ...EPIC, 'epic-2': 'backlog', '2-1-c': 'backlog' } });
  const before = sprint.read(BOARD);
  const gitConfig = sprint.read('.git/config');
  const exclude = sprint.read('.git/info/exclude');

  await sprint.exits(0, 'run');

  expect(sprint.puppet.labels()).toEqual([
    ...['create', 'dev', 'review'].map((step) => `1-1-a ${step}`),
    ...['create', 'dev', 'review'].map((step) => `1-2-b ${step}`),
    'epic-1 retro',
  ]);
  expect(sprint.subjects()).toEqual(['feat(1-1-a): a', 'feat(1-2-b): b', 'docs(epic-1-retrospective): retrospective']);
  expect(sprint.git('show', '--format=', '--name-only', 'HEAD~2').split('\n')).toEqual([
    `${ARTIFACTS}/1-1-a.md`,
    BOARD,
    'src/1-1-a.txt',
  ]);
  expect(sprint.git('show', `HEAD~2:${BOARD}`)).toContain('epic-1: in-progress');
  expect(sprint.read(BOARD)).toBe(before.replace(/(epic-1|1-1-a|1-2-b|epic-1-retrospective): .*/g, '$1: done'));
  expect(sprint.git('status', '--porcelain')).toBe('');
  expect(sprint.git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
  expect([sprint.read('.git/config'), sprint.read('.git/info/exclude')]).toEqual([gitConfig, exclude]);
  expect(statSync(sprint.runDir()).mode & 0o777).toBe(0o700);
  expect(await sprint.status()).toMatchObject({
    state: 'done',
    stories: [{ key: '1-1-a', state: 'done' }, { state: 'done' }],
  });
  await sprint.exits(0, 'resume');
  expect(sprint.puppet.calls).toHaveLength(7);
});

test('a story enters at the step that its status calls for', async () => {
  const story = '# Story\n\n- [ ] Write it\n';
  const keys = ['1-1-a', '1-2-b', '1-3-c', '1-4-d'];
  const sprint = await createSprint({
    board: {
      'epic-1': 'in-progress',
      '1-1-a': 'review',
      '1-2-b': 'in-progress',
      '1-3-c': 'ready-for-dev',
      '1-4-d': 'ready-for-dev',
    },
    needs: apart(...keys),
    files: {
      [`${ARTIFACTS}/1-1-a.md`]: '---\nbaseline_commit: 0123abcd\n---\n# Story\n\n- [x] Write it\n',
      [`${ARTIFACTS}/1-2-b.md`]: story,
      [`${ARTIFACTS}/1-3-c.md`]: story,
    },
  });

  const run = sprint.exits(0, 'run');
  const firstCalls = await Promise.all(keys.map(sprint.puppet.hold));

  expect(firstCalls.map(({ step }) => step)).toEqual(['review', 'dev', 'dev', 'create']);
  expect(firstCalls[0].prompt).toContain('git diff 0123abcd');
  for (const call of firstCalls) call.finish();
  await run;
  expect(sprint.subjects()).toHaveLength(keys.length);
});

test('a rejected review is fixed and reviewed again, with the findings and what the fix changed', async () => {
  const sprint = await createBegunSprint();
  sprint.puppet.on('fix', (call) => {
    call.write('src/fixed.txt', 'fixed\n');
    call.work();
  });
  let sinceLastReview = '';
  sprint.puppet.on('review', (call) => {
    if (call.attempt === 1) return reject(call);
    sinceLastReview = call.sh(
      `git diff --name-only ${/`git diff (\w+)`: what has changed/.exec(call.prompt)[1]} -- src`,
    );
    call.work();
  });

  await sprint.exits(0, 'run');

  expect(sprint.puppet.calls.map(({ step }) => step)).toEqual(['dev', 'review', 'fix', 'review']);
  expect(sprint.puppet.calls[2].prompt).toContain('It fails on empty input');
  expect(sinceLastReview).toBe('src/fixed.txt\n');
  expect(sprint.subjects()).toHaveLength(1);
});

test("a failed gate's evidence goes into the next attempt", async () => {
  const sprint = await createBegunSprint({
    config: { verify: ['if test -e broken; then echo "expected 2, got 3"; exit 1; fi'] },
  });
  sprint.puppet.on('dev', (call) => {
    call.work();
    call.sh(call.attempt === 1 ? 'touch broken' : 'rm broken');
  });

  await sprint.exits(0, 'run', ...UNREVIEWED);

  expect(sprint.puppet.calls[1].prompt).toMatch(/<evidence>[\s\S]*\nexpected 2, got 3/);
  expect(sprint.exists('broken')).toBe(false);
});

test('--agent routes one step, --with adds an optional one, and --note reaches every prompt', async () => {
  const sprint = await createSprint();

  await sprint.exits(
    0,
    'run',
    '--agent',
    'review=understudy',
    '--with',
    'tests',
    '--note',
    'Use tabs {{ not liquid }}',
  );

  expect(sprint.puppet.calls.map(({ step, agent }) => `${step} ${agent}`)).toEqual([
    'create puppet',
    'dev puppet',
    'tests puppet',
    'review understudy',
  ]);
  for (const { prompt } of sprint.puppet.calls) expect(prompt).toContain('Use tabs {{ not liquid }}');
});

test('the checks run on the start, on each new code and on each commit, and what they write is not committed', async () => {
  const sprint = await createBegunSprint({
    board: { ...EPIC, ...ready('1-1-a', '1-2-b') },
    config: { verify: ['echo ran >> "$HOME/runs"; date +%N > report.txt'] },
  });
  sprint.puppet.on('review', (call) => {
    call.sh('echo again > report.txt');
    call.work();
  });

  await sprint.exits(0, 'run');

  expect(readFileSync(join(sprint.env.HOME, 'runs'), 'utf8')).toBe('ran\n'.repeat(6));
  expect(sprint.git('ls-files', 'report.txt')).toBe('');
});

test("a secret in the environment or a copied .env stays in none of the run's files", async () => {
  const [key, password] = ['sk-test-5f1c9a7e0b2d4c68', 'hunter2-c0ffee-1234567'];
  const sprint = await createBegunSprint({
    env: { SERVICE_API_KEY: key },
    files: { '.gitignore': '.env\n', '.env': `DB_PASSWORD=${password}\n` },
    config: {
      copy: ['.env'],
      verify: ['cat .env; echo "$SERVICE_API_KEY"; test ! -e broken'],
      notify: [`http://127.0.0.1:9/${key}`],
    },
  });
  sprint.puppet.on('dev', (call) => {
    call.print(`${call.env.SERVICE_API_KEY} ${call.read('.env')}`);
    call.work();
    call.sh(call.attempt === 1 ? 'touch broken' : 'rm broken');
  });

  await sprint.exits(0, 'run', ...UNREVIEWED);

  const files = readdirSync(sprint.runDir(), { recursive: true }).map((path) => join(sprint.runDir(), path));
  const kept = files
    .filter((file) => statSync(file).isFile())
    .map((file) => readFileSync(file, 'utf8'))
    .join('\n');
  expect(sprint.puppet.calls[0].env.SERVICE_API_KEY).toBe(key);
  expect(kept).toContain('DB_PASSWORD=');
  expect(kept).not.toContain(key);
  expect(kept).not.toContain(password);
});

test('keys with letters, prefixes and other scripts are ordinary stories, in a path with spaces', async () => {
  const board = {
    'epic-2': 'backlog',
    '2-6a-split': 'review',
    '2-7-风筝列表': 'backlog',
    'web-epic-1': 'backlog',
    'web-1-2-home': 'ready-for-dev',
  };
  const sprint = await createBegunSprint({ board, folder: 'my prøject [1]' });

  await sprint.exits(0, 'run', 'all');

  expect(sprint.subjects()).toEqual([
    'feat(2-6a-split): split',
    'feat(2-7-风筝列表): 风筝列表',
    'feat(web-1-2-home): home',
  ]);
});

test('with no tests at all a story lands and is shown as unverified', async () => {
  const sprint = await createBegunSprint({ config: { verify: undefined } });

  await sprint.exits(0, 'run', ...UNREVIEWED);

  expect((await sprint.story('1-1-a')).remarks).toMatchObject([{ kind: 'unverified' }]);
});
