import { expect, test } from 'vitest';
import { readyForDev } from '../rig/real-sprint.ts';
import { createSprint } from '../rig/sprint.ts';

const manifest = (script) => JSON.stringify({ scripts: { test: script } });
const checks = (condition) => `require('node:assert').ok(${condition});\n`;
const ready = readyForDev('1-1-a');
const detecting = ({ files = {}, ...options }) =>
  createSprint({ ...ready, ...options, files: { ...ready.files, ...files }, config: { verify: undefined } });

test("npm's placeholder is no test", async () => {
  const sprint = await detecting({ files: { 'package.json': manifest('echo "Error: no test specified" && exit 1') } });

  expect((await sprint.exits(0, 'doctor')).stdout).toContain('There is no test command');
});

test('a watcher runs once, and its failure counts', async () => {
  const sprint = await detecting({
    files: { 'package.json': manifest('node --test --watch'), 'a.test.js': checks(true) },
  });
  expect((await sprint.exits(0, 'doctor')).stdout).toContain('The checks pass');

  sprint.write('a.test.js', checks(false));
  sprint.commit();
  expect((await sprint.exits(2, 'doctor')).stdout).toContain('AssertionError');
});

test("a project in a monorepo runs its own folders' tests, and not its neighbour's", async () => {
  const sprint = await detecting({
    subfolder: 'apps/kites',
    files: {
      'web/package.json': manifest('node --test'),
      'web/a.test.js': checks("!require('node:fs').existsSync('../src/1-1-a.txt')"),
      '../other/package.json': manifest('node -e "process.exit(1)"'),
    },
  });

  await sprint.exits(3, 'run');

  expect((await sprint.story('1-1-a')).reason).toMatch(/npm test.*web|web.*npm test/);
});

test('a new project gains its tests with its first story, and they judge that story', async () => {
  const sprint = await detecting({});
  sprint.puppet.on('dev', (call) => {
    call.write('package.json', manifest('node --test'));
    call.write('a.test.js', checks(call.attempt > 1));
    call.work();
  });

  await sprint.exits(0, 'run');

  expect(sprint.puppet.calls.map(({ step }) => step)).toEqual(['dev', 'dev', 'review']);
  expect((await sprint.story('1-1-a')).remarks).not.toContainEqual(expect.objectContaining({ kind: 'unverified' }));
});
