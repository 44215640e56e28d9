import { execSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { socketFor } from '../../src/tmux/server.ts';
import { createBegunSprint, ready, UNREVIEWED } from '../rig/begun.ts';
import { BOARD } from '../rig/sprint.ts';

const CLONE = 'git clone -q -c user.name=Tess -c user.email=tess@example.com';
const SPARSE = 'cd project; git sparse-checkout set';

test.each([
  ['shallow', `mv project up; git -C up commit -q --allow-empty -m two; ${CLONE} --depth 1 "file://$PWD/up" project`],
  ['sparse', `${SPARSE} --cone _bmad-output .storyloop`],
  [
    'sparse, with a sparse index',
    `cd project; git sparse-checkout init --cone --sparse-index; cd ..; ${SPARSE} _bmad-output .storyloop`,
  ],
  [
    'a worktree of a bare repository',
    `mv project up; ${CLONE} --bare up bare; git --git-dir bare worktree add -q project main`,
  ],
  ['apart from its git folder', 'cd project; git init -q --separate-git-dir ../elsewhere'],
  [
    'a submodule',
    `mv project up; git init -q outer; git -C outer -c protocol.file.allow=always submodule add -q "$PWD/up" inner
    ln -s outer/inner project; cd project; git config user.name Tess; git config user.email tess@example.com`,
  ],
  ['reached through a link, like the home', 'mv project real; ln -s real project; mv home true; ln -s true home'],
  ['set to ignore file times', 'git -C project config core.ignoreStat true'],
])("a checkout that is %s gets its stories, beside the user's edit of the board", async (_, reshape) => {
  const sprint = await createBegunSprint({
    board: ready('1-1-a', '1-2-b'),
    needs: { '1-1-a': [], '1-2-b': [] },
    files: { 'src/base.txt': 'base\n' },
    config: { verify: ['test -e src/base.txt'] },
  });
  execSync(`set -e; ${reshape}`, { cwd: sprint.root, env: sprint.env, stdio: 'pipe' });
  const socket = socketFor(sprint.git('rev-parse', '--path-format=absolute', '--git-common-dir'));
  sprint.socket = () => socket;
  sprint.puppet.on('1-2-b dev', (call) => [call.work(), call.write('src/base.txt', 'changed\n')]);
  sprint.puppet.on('1-1-a dev', (call) => [call.work(), sprint.edit(BOARD, (board) => `${board}# mine\n`)]);

  await sprint.exits(0, 'run', ...UNREVIEWED);

  expect(['1-1-a', '1-2-b', 'base'].map((name) => sprint.git('show', `HEAD:src/${name}.txt`))).toEqual([
    '1-1-a',
    '1-2-b',
    'changed',
  ]);
  expect(sprint.read(BOARD)).toContain('  1-1-a: done\n  1-2-b: done\n# mine\n');
  expect(sprint.git('status', '--porcelain')).toBe(` M ${BOARD}`);
});
