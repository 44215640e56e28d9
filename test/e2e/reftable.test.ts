import { execFileSync } from 'node:child_process';
import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { withStatus } from '../rig/puppet.ts';
import { BOARD, createSprint } from '../rig/sprint.ts';

const [version] = /\d+\.\d+/.exec(execFileSync('git', ['version'], { encoding: 'utf8' }));
const hasReftable = version.localeCompare('2.45', 'en', { numeric: true }) >= 0;
const LOCK = '.git/reftable/tables.list.lock';
const create = () => createSprint({ env: { GIT_DEFAULT_REF_FORMAT: 'reftable' }, files: { 'notes.txt': 'one\n' } });

describe.skipIf(!hasReftable)('in a repository whose refs are not files', () => {
  test('a story that the user finishes on their board is left to them', async () => {
    const sprint = await create();
    sprint.puppet.on('dev', (call) => {
      sprint.edit(BOARD, (board) => withStatus(board, '1-1-a', 'done'));
      return call.gone;
    });
    await sprint.exits(0, 'run');
    expect(await sprint.story('1-1-a')).toMatchObject({ state: 'skipped' });
  });

  test('a revert under way holds delivery back', async () => {
    const sprint = await create();
    sprint.write('notes.txt', 'two\n');
    sprint.commit();
    sprint.puppet.on('dev', (call) => [call.work(), sprint.git('revert', '-n', 'HEAD')]);
    await sprint.exits(3, 'run');
    expect((await sprint.status()).delivery.reason).toContain('under way');
  });

  test('a stash that an agent drops is reported', async () => {
    const sprint = await create();
    sprint.write('notes.txt', 'mine\n');
    sprint.git('stash');
    const stash = sprint.git('rev-parse', 'stash');
    sprint.puppet.on('dev', (call) => [call.work(), call.sh('git stash drop')]);
    expect((await sprint.exits(0, 'run')).all).toContain(`git stash store -m restored ${stash}`);
  });

  test('the lock that a power cut has left on all refs is cleared', async () => {
    const sprint = await create();
    sprint.write(LOCK, '');
    utimesSync(join(sprint.dir, LOCK), 1, 1);
    await sprint.exits(0, 'run');
    expect(sprint.subjects()).toEqual(['feat(1-1-a): a']);
  });

  test("one that may be the user's is left, and named", async () => {
    const sprint = await create();
    sprint.write(LOCK, '');
    const { all } = await sprint.exits(2, 'run');
    expect(all).toContain(`git is locked by ${join(sprint.dir, LOCK)}`);
    expect([sprint.exists(LOCK), sprint.puppet.calls]).toEqual([true, []]);
  });
});
