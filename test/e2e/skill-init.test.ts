import { createHash } from 'node:crypto';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { limitPrograms } from '../rig/programs.ts';
import { createSprint } from '../rig/sprint.ts';

const SKILL = '.claude/skills/storyloop/SKILL.md';
const CONFIG = '.storyloop/config.yaml';

async function init(sprint) {
  const { files } = JSON.parse((await sprint.exits(0, 'init', '--json')).stdout);
  return Object.fromEntries(files.map(({ path, action }) => [path, action]));
}

test('init writes the skill and a config with its schema, and a second one changes nothing', async () => {
  const sprint = await createSprint();
  rmSync(join(sprint.dir, '.storyloop'), { recursive: true });

  expect(new Set(Object.values(await init(sprint)))).toEqual(new Set(['created']));
  sprint.commit();

  expect(sprint.read(SKILL)).toMatch(/^---\nname: storyloop\n/);
  const schema = /\$schema=(.*)/.exec(sprint.read(CONFIG))[1];
  expect(sprint.read(join('.storyloop', schema))).toBe(readFileSync('state/config.schema.json', 'utf8'));
  expect(sprint.git('ls-files', '.claude')).not.toContain('.program');
  await sprint.exits(0, 'plan');
  expect(new Set(Object.values(await init(sprint)))).toEqual(new Set(['unchanged']));
  expect(sprint.git('status', '--porcelain')).toBe('');
});

test("init keeps the user's edits, and renews what an earlier storyloop wrote", async () => {
  const sprint = await createSprint();
  const config = sprint.read(CONFIG);
  sprint.write(SKILL, 'an earlier skill\r\n');
  const checksum = createHash('sha256').update('an earlier skill\n').digest('hex');
  sprint.write('.storyloop/init.sha256', `${checksum}  ${SKILL}\n`);

  expect(await init(sprint)).toMatchObject({ [SKILL]: 'updated', [CONFIG]: 'kept' });
  sprint.edit(SKILL, (text) => `${text}Mine.\n`);
  for (const _ of [1, 2]) expect(await init(sprint)).toMatchObject({ [SKILL]: 'kept', [CONFIG]: 'kept' });

  expect(sprint.read(SKILL)).toBe(`${readFileSync('skill/SKILL.md', 'utf8')}Mine.\n`);
  expect(sprint.read(CONFIG)).toBe(config);
});

test('a file in the way is a message', async () => {
  const sprint = await createSprint({ files: { '.claude': '' } });

  expect((await sprint.exits(2, 'init')).stderr).toMatch(/could not be written.*\.claude.*\n {2}Fix/);
});

test("in a teammate's clone the launcher takes storyloop from PATH, or says how to install it", async () => {
  const sprint = await createSprint();
  await init(sprint);
  rmSync(join(sprint.dir, '.claude/skills/storyloop/.program'));
  limitPrograms(sprint, { without: ['npm'] });
  const options = { cwd: sprint.dir, env: sprint.env, extendEnv: false, reject: false };
  const launch = () => execa('sh', ['.claude/skills/storyloop/storyloop', 'two words'], options);

  expect(await launch()).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(/not installed.*\n.*clone/) });
  sprint.write('../bin/storyloop', '#!/bin/sh\necho "$1"; exit 3\n', { mode: 0o755 });
  expect(await launch()).toMatchObject({ exitCode: 3, stdout: 'two words' });
});
