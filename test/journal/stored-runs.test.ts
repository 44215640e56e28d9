import { cpSync, lstatSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FORMAT } from '../../src/journal/format.ts';
import { takeLock } from '../../src/lock.ts';
import { validateJson } from '../../src/text/json-schema.ts';
import { createBegunSprint, UNREVIEWED } from '../rig/begun.ts';
import { PUPPET_AGENT } from '../rig/puppet.ts';
import { createSprint } from '../rig/sprint.ts';

// Each folder is a run as a release stored it, with its repository. They are never recorded again.
const FIXTURES = join(import.meta.dirname, 'fixtures');
const readJson = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));

async function restore(format) {
  const sprint = await createSprint({ commit: false, env: { GIT_DEFAULT_HASH: 'sha1' } });
  sprint.git('fetch', '-q', '--update-head-ok', join(FIXTURES, format, 'repository.bundle'), 'refs/*:refs/*');
  sprint.git('reset', '-q', '--hard');
  cpSync(join(FIXTURES, format, 'runs'), join(sprint.dir, '.storyloop/runs'), { recursive: true });
  sprint.write('.storyloop/runs/.gitignore', '*\n');
  sprint.write(
    '../bin/stored-agent',
    `#!/bin/sh\nexec '${process.execPath}' '${PUPPET_AGENT}' '${sprint.root}/puppet'\n`,
    { mode: 0o755 },
  );
  sprint.env.PATH = `${sprint.root}/bin:${sprint.env.PATH}`;
  return sprint;
}

test('there is a stored run for every format', () => {
  expect(readdirSync(FIXTURES)).toEqual(Array.from({ length: FORMAT }, (_, at) => `format-${at + 1}`));
});

test.each(readdirSync(FIXTURES))('a run stored in %s opens whole, and resumes to its end', async (format) => {
  const sprint = await restore(format);
  expect((await sprint.status()).stories).toMatchObject([
    { key: '1-1-a', state: 'done', delivered: true },
    { key: '1-2-b', state: 'parked', step: 'review', reason: 'Is a kite a vehicle?' },
    { key: '1-3-c', state: 'waiting' },
  ]);
  expect((await sprint.exits(0, 'logs', '1.1')).stdout).toContain('It fails on empty input');

  expect((await sprint.exits(0, 'report')).stdout).toMatch(
    /Is a kite a vehicle.*Mended: It fails on empty input.*`test ! -e broken` passed.*`src\/1-1-a.txt` \+1/s,
  );

  await sprint.exits(0, 'answer', '1.2', 'No');
  await sprint.exits(0, 'resume');

  expect(sprint.puppet.labels()).toEqual(['1-2-b review', '1-3-c create', '1-3-c dev', '1-3-c review', 'epic-1 retro']);
  expect(sprint.git('ls-files', 'src').split('\n')).toHaveLength(3);
  for (const event of sprint.events()) expect(validateJson(readJson('state/journal.schema.json'), event)).toEqual([]);
  for (const attempt of readdirSync(join(sprint.runDir(), 'attempts'))) {
    expect(
      validateJson(readJson('state/audit.schema.json'), readJson(sprint.runDir(), 'attempts', attempt, 'audit.json')),
    ).toEqual([]);
  }
});

test('while a controller of format 1 is up, a request that it does not know changes nothing', async () => {
  const sprint = await restore('format-1');
  const before = sprint.events();
  const endController = takeLock(join(sprint.runDir(), 'writer'));

  const { stderr } = await sprint.exits(2, 'retry', '1.2', '--fresh');

  expect(stderr).toMatch(/an older storyloop.*storyloop pause; storyloop wait/s);
  expect(sprint.events()).toEqual(before);
  expect(readdirSync(sprint.runDir())).not.toContain('inbox');
  endController();
  await sprint.exits(0, 'retry', '1.2', '--fresh');
});

test('a run of format 1 is not moved from under a runner that is at work', async () => {
  const sprint = await restore('format-1');
  const endRunner = takeLock(join(sprint.runDir(), 'attempts/0009-1-2-b-review/runner.lock'));
  await sprint.status();
  expect(lstatSync(sprint.runDir()).isDirectory()).toBe(true);
  endRunner();
  await sprint.status();
  expect(lstatSync(sprint.runDir()).isSymbolicLink()).toBe(true);
});

test('an agent whose runner holds the lock of format 1 is shown at work, and is adopted', async () => {
  const sprint = await createBegunSprint();
  const held = sprint.puppet.hold('dev');
  const controller = sprint.cli('run', ...UNREVIEWED);
  const dev = await held;
  controller.kill('SIGKILL');
  await controller;
  const attempt = join(sprint.runDir(), 'attempts/0001-1-1-a-dev');
  renameSync(join(attempt, 'runner'), join(attempt, 'runner.lock'));

  expect((await sprint.story('1-1-a')).state).toBe('running');
  const resumed = sprint.exits(0, 'resume');
  await sprint.until(({ type }) => type === 'resumed');
  expect((await sprint.story('1-1-a')).state).toBe('running');
  dev.finish();
  await resumed;

  expect(sprint.puppet.labels()).toEqual(['1-1-a dev']);
});
