import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createSprint } from '../rig/sprint.ts';
import { step } from '../rig/steps.ts';

const GOOD = [
  { name: '10-build.md', content: step({ scope: 'run', run: 'touch built', gate: [{ run: 'test -e built' }] }) },
];

test('an ejected step, once edited, replaces the built-in one', async () => {
  const sprint = await createSprint();
  expect((await sprint.exits(0, 'eject', 'dev')).stdout).toContain('.storyloop/steps/20-dev.md');
  sprint.edit('.storyloop/steps/20-dev.md', (text) => `${text}\nUse tabs in {{ story.key }}.\n`);
  expect((await sprint.exits(2, 'eject', 'dev')).stderr).toContain('already has its own');
  await sprint.exits(0, 'eject', 'triage');
  const { stdout } = await sprint.exits(0, 'eject', 'done-checkpoint', '--json');
  expect(JSON.parse(stdout).file).toBe('.storyloop/steps/45-done-checkpoint.md');

  await sprint.exits(0, 'run', '--skip', 'review');

  expect(sprint.puppet.calls.map(({ prompt }) => prompt.includes('Use tabs in 1-1-a.'))).toEqual([false, true]);
});

test('a draft is checked whole, sent back with its errors, and runs only when the user runs it', async () => {
  const sprint = await createSprint({ board: null });
  const answers = [
    [
      { name: '../../10-out.md', content: 'x' },
      { name: '20-hide.md', content: 'a\u001b[2Kb' },
    ],
    [{ name: '10-build.md', content: step({ scope: 'run', atempts: 2 }) }],
    GOOD,
  ];
  sprint.puppet.on('draft', (call) => call.output({ files: answers[call.attempt - 1] }));

  const { stdout } = await sprint.exits(0, 'draft', 'Build {{ it }}', '--agent', 'understudy');
  expect(sprint.puppet.calls[0].prompt).toMatch(/<manual>.*## A loop of your own.*## Fields.*<\/manual>/s);

  const [first, second, third] = sprint.puppet.calls;
  expect(first.agent).toBe('understudy');
  expect(first.prompt).toMatch(/Build \{\{ it \}\}.*# Your own steps and loops/s);
  expect(second.prompt).toMatch(/"..\/..\/10-out.md" cannot be a file's name.*20-hide.md holds control characters/s);
  expect(third.prompt).toContain(': 10-build.md:3: Unknown field "atempts". Did you mean "attempts"?');
  expect(stdout).toContain('  build: touch built\n  build: test -e built\n');
  expect(stdout).toContain('storyloop run --loop build-it');
  expect(sprint.git('status', '--porcelain', '-uall')).toBe('?? .storyloop/loops/build-it/10-build.md');

  await sprint.exits(0, 'run', '--loop', 'build-it');
  expect(sprint.exists('built')).toBe(true);
});

test('a draft overwrites nothing, and one that never passes is not written', async () => {
  const sprint = await createSprint({ files: { '.storyloop/loops/tidy/10-build.md': 'Mine.' } });
  for (const name of ['tidy', 'base', '../up']) await sprint.exits(2, 'draft', 'Tidy', '--name', name);
  await sprint.exits(2, 'draft', 'Tidy', '--budget', 'lots');
  expect(sprint.puppet.calls).toEqual([]);

  sprint.puppet.on('draft', (call) => call.output({ files: [{ name: '1-a.md', content: step({ agent: 'nobody' }) }] }));
  expect((await sprint.exits(3, 'draft', 'Tidy')).stderr).toMatch(/nothing was written.*nobody/s);
  sprint.puppet.on('draft', (call) => call.output({ files: GOOD }));
  const { stdout } = await sprint.exits(0, 'draft', 'Tidy', '--json');

  expect(JSON.parse(stdout)).toMatchObject({ name: 'tidy-2', files: ['10-build.md'] });
  expect(readdirSync(join(sprint.dir, '.storyloop/loops'))).toEqual(['tidy', 'tidy-2']);
  expect(sprint.read('.storyloop/loops/tidy/10-build.md')).toBe('Mine.');
});

test('--budget ends a draft', async () => {
  const sprint = await createSprint();
  sprint.puppet.hold('draft');
  expect((await sprint.exits(3, 'draft', 'Tidy', '--budget', '1s')).stderr).toContain('has used its budget');
});
