import { expect, test } from 'vitest';
import { createBegunSprint, devWithAttempts, ready, UNREVIEWED } from '../rig/begun.ts';
import { createSprint, until } from '../rig/sprint.ts';
import { nodeTests, scripts } from '../verify/project.ts';

const TWO = { board: ready('1-1-a', '1-2-b'), needs: { '1-1-a': [], '1-2-b': [] } };
const also = (more) => (call) => [call.work(), more(call)];
const stepsOf = ({ puppet }, key) => puppet.calls.flatMap(({ story, step }) => (story === key ? step : [])).join(' ');

test("a reviewer's note that breaks a check does not land, nor does a bug that a reviewer mended in a reformatted file", async () => {
  const sprint = await createBegunSprint({
    ...TWO,
    files: { 'sum.txt': 'a  +  b\n' },
    config: { verify: ["! grep -r --include='*.md' UNTIDY .", "tr -s ' ' < sum.txt > tidy && mv tidy sum.txt"] },
  });
  const { puppet } = sprint;
  puppet.on(
    '1-1-a review',
    also((call) => call.editStory((story) => `${story}\nUNTIDY\n`)),
  );
  puppet.on('1-1-a resolve', (call) => call.editStory((story) => story.replace('UNTIDY', 'Tidy')));
  puppet.on(
    '1-2-b dev',
    also((call) => call.write('sum.txt', 'a  -  b\n')),
  );
  puppet.on(
    '1-2-b review',
    also((call) => call.write('sum.txt', 'a + b\n')),
  );
  puppet.on(
    '1-2-b fix',
    also((call) => call.write('sum.txt', 'a + b\n')),
  );

  await sprint.exits(0, 'run');

  expect([stepsOf(sprint, '1-1-a'), stepsOf(sprint, '1-2-b')]).toEqual(['dev review resolve', 'dev review fix review']);
  expect([sprint.git('log', '-SUNTIDY', '--oneline', '--', '*.md'), sprint.read('sum.txt')]).toEqual(['', 'a + b\n']);
});

test('known failures are told to each agent and once in the summary, and a clash of numbers goes to resolve', async () => {
  const sprint = await createBegunSprint({
    ...TWO,
    files: { 'all.test.js': nodeTests('old', 'b', 'c', 'd', 'e'), old: '' },
    config: { verify: ['node --test'] },
  });
  const { puppet } = sprint;
  puppet.on(
    '1-1-a dev',
    also((call) => call.write('migrations/0005_users.sql', '')),
  );
  puppet.on(
    '1-2-b dev',
    also((call) => call.write('migrations/0005_carts.sql', '')),
  );
  puppet.on('resolve', (call) => call.attempt > 1 && call.sh('mv migrations/0005_carts.sql migrations/0006_carts.sql'));
  const held = puppet.hold('1-2-b review');

  const run = sprint.exits(0, 'run');
  const review = await held;
  await until(() => expect(sprint.subjects()).toHaveLength(1));
  review.finish();
  const { stdout } = await run;

  expect(stepsOf(sprint, '1-2-b')).toBe('dev review resolve resolve review');
  expect(puppet.calls.find(({ step }) => step === 'resolve').prompt).toContain(
    '0005_carts.sql has the same number as migrations/0005_users.sql',
  );
  expect(sprint.git('ls-files', 'migrations')).toBe('migrations/0005_users.sql\nmigrations/0006_carts.sql');
  expect(review.prompt).toMatch(/# Already failing.*- all\.test\.js.*old\n/s);
  expect(stdout.match(/failed before the run began/g)).toHaveLength(1);
  for (const { remarks } of (await sprint.status()).stories)
    expect(remarks).toContainEqual(expect.objectContaining({ kind: 'known failures' }));
});

test("a story that parked on one run's checks is judged by the next run's own", async () => {
  const sprint = await createBegunSprint({ files: devWithAttempts(1), config: { verify: ['test ! -e src'] } });
  await sprint.exits(3, 'run');

  sprint.edit('.storyloop/config.yaml', (config) => config.replace('test ! -e src', 'test ! -e broken'));
  await sprint.exits(0, 'run', ...UNREVIEWED);
});

test('plan shows the checks, and a drop that names none of them stops plan and run', async () => {
  const sprint = await createSprint({
    files: { ...scripts({ lint: 'eslint .', build: 'tsc', test: 'node --test' }), 'a.test.js': '' },
    config: { verify: { add: ['./smoke'], drop: ['build'] } },
  });

  expect((await sprint.exits(0, 'plan')).stdout).toMatch(
    /clean checkout:\n +lint +npm run lint\n +test +npm test\n +config +\.\/smoke/,
  );
  expect(JSON.parse((await sprint.exits(0, 'plan', '--json')).stdout).checks).toEqual([
    { kind: 'lint', command: 'npm run lint' },
    { kind: 'test', command: 'npm test' },
    { kind: 'test', command: './smoke' },
  ]);

  sprint.edit('.storyloop/config.yaml', (config) => config.replace('build', 'biuld'));
  for (const command of ['plan', 'run'])
    expect((await sprint.exits(2, command)).stderr).toMatch(/Did you mean "build"\?.*"npm run lint"/s);
});
