import { expect, test } from 'vitest';
import { createBegunSprint, UNREVIEWED } from '../rig/begun.ts';
import { withStatus } from '../rig/puppet.ts';
import { BOARD, createSprint, until } from '../rig/sprint.ts';

const EPICS = '_bmad-output/planning-artifacts/epics.md';
const EPIC = {
  'epic-1': 'backlog',
  '1-1-a': 'ready-for-dev',
  '1-2-b': 'backlog',
  'epic-1-retrospective': 'optional',
};
const section = (number, title, text) => `### Story ${number}: ${title}\n\n${text}\n\n`;
const epics = (...sections) => `## Epic 1: Kites\n\n${section('1.1', 'A', 'Cut.')}${sections.join('')}`;

test.each(['committed', 'uncommitted'])('a prerequisite that is added and %s runs in its place', async (how) => {
  const sprint = await createBegunSprint({ board: EPIC, files: { [EPICS]: epics(section('1.2', 'B', 'Fly.')) } });
  sprint.puppet.on('1-1-a dev', (call) => {
    sprint.edit(
      BOARD,
      (board) => `${board.replace('  1-2-b', '  1-1a-glue: backlog # mine\n  1-2-b')}  2-1-later: backlog\n`,
    );
    sprint.write(
      EPICS,
      epics(
        section('1.1a', 'Glue', 'Glue it well.'),
        section('1.2', 'B', 'Fly high.\n\n**Prerequisites:** Story 1.1a'),
      ),
    );
    if (how === 'committed') sprint.commit('mine');
    call.work();
  });
  await sprint.exits(0, 'run', ...UNREVIEWED);

  const created = sprint.puppet.calls.filter(({ step }) => step === 'create');
  expect(created.map(({ story }) => story)).toEqual(['1-1a-glue', '1-2-b']);
  expect(created.map(({ prompt }) => prompt)).toEqual([
    expect.stringContaining('Glue it well.'),
    expect.stringContaining('Fly high.'),
  ]);
  expect(
    sprint
      .subjects()
      .slice(-3)
      .map((subject) => /\((.*)\)/.exec(subject)[1]),
  ).toEqual(['1-1a-glue', '1-2-b', 'epic-1-retrospective']);
  expect(sprint.read(BOARD)).toContain('epic-1: done\n  1-1-a: done\n  1-1a-glue: done # mine\n  1-2-b: done\n');
  expect(sprint.git('show', `HEAD:${BOARD}`).includes('mine')).toBe(how === 'committed');
  expect(sprint.git('show', `HEAD:${BOARD}`)).toContain('1-1a-glue: done');
  const { stories, notices } = await sprint.status();
  expect(stories.map(({ key }) => key)).toEqual(['1-1-a', '1-1a-glue', '1-2-b']);
  expect(notices).toMatchObject([{ fix: 'storyloop run 2-1-later' }]);
});

test('a story that the user blocks is neither started nor landed, and goes on once they free it', async () => {
  const sprint = await createBegunSprint({ board: EPIC });
  const set = (status) => sprint.edit(BOARD, (board) => withStatus(board, '1-2-b', status));
  sprint.puppet.on('1-1-a dev', (call) => [call.work(), set('blocked'), sprint.commit('not now')]);
  expect((await sprint.exits(3, 'run', ...UNREVIEWED)).stdout).toContain('You set it to "blocked"');
  expect(sprint.puppet.labels()).toEqual(['1-1-a dev']);
  expect(sprint.read(BOARD)).toContain('epic-1: in-progress\n  1-1-a: done\n  1-2-b: blocked');

  // This time at the last moment: while the commit is being made.
  set('backlog');
  const hook = `#!/bin/sh\nsed 's/b: backlog/b: on-hold/' '${sprint.dir}/${BOARD}' > "$HOME/b"; mv "$HOME/b" '${sprint.dir}/${BOARD}'; rm "$0"\n`;
  sprint.write('.git/hooks/pre-commit', hook, { mode: 0o755 });
  await sprint.exits(3, 'resume');
  expect([sprint.exists('src/1-2-b.txt'), sprint.read(BOARD).includes('b: on-hold')]).toEqual([false, true]);

  set('backlog');
  await sprint.exits(0, 'resume');
  expect(sprint.puppet.labels().slice(1)).toEqual(['1-2-b create', '1-2-b dev', 'epic-1 retro']);
  expect(sprint.read(BOARD).match(/: done/g)).toHaveLength(4);
});

test('a story that is rewritten while it is built is stopped, and can start over from its new text', async () => {
  const sprint = await createSprint({ files: { [EPICS]: epics() } });
  const held = sprint.puppet.hold('dev');
  const run = sprint.exits(3, 'run', ...UNREVIEWED);
  (await held).write('src/old.txt', 'old\n');
  sprint.edit(EPICS, (text) => text.replace('Cut.', 'Sew.'));
  expect((await run).stdout).toContain('storyloop retry 1-1-a --fresh');

  const [, getBack] = /git (branch .*)/.exec((await sprint.exits(0, 'retry', '1.1', '--fresh')).stdout);
  sprint.git(...getBack.split(' '));
  expect(sprint.git('show', 'old-1-1-a:src/old.txt')).toBe('old');
  await sprint.exits(0, 'resume');
  expect(sprint.puppet.calls.slice(2).map(({ step }) => step)).toEqual(['create', 'dev']);
  expect(sprint.puppet.calls[2].prompt).toContain('Sew.');
  expect(sprint.git('ls-files', 'src')).toBe('src/1-1-a.txt');
});

test('a new run does not land the old work of a rewritten story, also when its worktree and branch were removed', async () => {
  const sprint = await createSprint({ files: { [EPICS]: epics() } });
  sprint.puppet.on('review', (call) => call.block('Is it right?'));
  sprint.puppet.on('dev', (call) => [
    call.work(),
    sprint.puppet.calls.length === 2 && call.write('src/old.txt', 'old\n'),
  ]);
  await sprint.exits(3, 'run');
  sprint.git('worktree', 'remove', '--force', sprint.puppet.calls[0].cwd);
  sprint.git('branch', '-D', 'storyloop/1-1-a');
  sprint.edit(EPICS, (text) => text.replace('Cut.', 'Sew.'));
  sprint.commit('rewritten');
  sprint.puppet.on('review', (call) => call.work());
  expect((await sprint.exits(3, 'run')).stdout).toContain('has changed since its work began');

  const held = sprint.puppet.hold('dev');
  await sprint.exits(0, 'retry', '1.1', '--fresh');
  const resumed = sprint.exits(0, 'resume');
  // It can start over while it is running, too.
  const call = await held;
  call.write('src/second.txt', 'second\n');
  const { discarded } = JSON.parse((await sprint.exits(0, 'retry', '1.1', '--fresh', '--json')).stdout);
  await resumed;
  expect(sprint.git('show', `${discarded.ref}:src/second.txt`)).toBe('second');
  expect(sprint.git('ls-files', 'src')).toBe('src/1-1-a.txt');
  await until(() => expect(sprint.git('branch', '--list', 'storyloop/*')).toBe(''));
});
