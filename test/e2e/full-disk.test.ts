import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createBegunSprint, ready, UNREVIEWED } from '../rig/begun.ts';

// A disk that can really fill up is a small tmpfs, which takes root on Linux.
const canMount = process.getuid() === 0 && spawnSync('unshare', ['-m', 'true']).status === 0;

test.skipIf(!canMount).each([
  ["the run's files", 'project/.git/storyloop/runs'],
  ['the worktrees', 'home/.local'],
  ["git's objects", 'project/.git/objects'],
])('a full disk under %s stops the run cleanly, and it resumes afterwards', async (_, path) => {
  const sprint = await createBegunSprint({
    commit: false,
    board: ready('1-1-a', '1-2-b'),
  });
  const disk = join(sprint.root, path);
  mkdirSync(disk, { recursive: true });
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=4m', 'tmpfs', disk]);
  onTestFinished(() => void execFileSync('umount', ['-l', disk]));
  sprint.commit('start');
  const run = sprint.exits(3, 'run', ...UNREVIEWED);
  const call = await sprint.puppet.hold('dev');
  call.work();
  expect(() => writeFileSync(join(disk, 'filler'), Buffer.alloc(5 << 20))).toThrow('ENOSPC');
  call.exit();

  const { stderr } = await run;
  expect(stderr).toContain('The disk is full');
  expect(stderr).not.toContain('    at ');
  rmSync(join(disk, 'filler'));
  await sprint.exits(0, 'resume');

  expect(sprint.subjects()).toEqual(['feat(1-1-a): a', 'feat(1-2-b): b']);
  expect(sprint.puppet.calls.filter(({ attempt }) => attempt > 1)).toEqual([]);
});
