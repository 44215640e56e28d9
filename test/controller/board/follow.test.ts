import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { followUsersBoard } from '../../../src/controller/board/follow.ts';
import { findLayout } from '../../../src/tracker/find-layout.ts';
import { openTracker } from '../../../src/tracker/registry.ts';
import { boardText } from '../../rig/sprint.ts';

const KEYS = ['1-1-a', '1-2-b'];
const WHOLE = { '1-1-a': 'backlog', '1-2-b': 'backlog' };

/** A run of two open stories that watches a real board. `reading` wraps each read of it. */
function watching(reading) {
  const dir = mkdtempSync(join(tmpdir(), 'sl-'));
  const file = join(dir, 'docs/sprint-status.yaml');
  let saves = 0;
  const save = (entries) => {
    writeFileSync(file, boardText(entries));
    // Long ago, so that the board counts as settled.
    utimesSync(file, ++saves, saves);
  };
  mkdirSync(join(dir, 'docs'));
  execFileSync('git', ['init', '-q', '--initial-branch=main', dir]);
  save(WHOLE);
  const tracker = openTracker(findLayout(dir, {}));
  const events = [];
  const open = KEYS.map((key) => ({ plan: { key, kind: 'story', flow: 'story' }, steps: new Map(), plannedNeeds: [] }));
  const tasks = new Map(open.map((task) => [task.plan.key, task]));
  const read = () => reading({ read: () => tracker.read(dir), save, file });
  const check = followUsersBoard(
    {
      workspace: {
        tracker: { ...tracker, read },
        run: { projectDir: dir, dir },
        repo: { top: dir, gitDir: join(dir, '.git') },
      },
      definition: { checkoutBranch: 'main', boardKeys: KEYS, config: {}, stories: {} },
      state: { open, tasks, settings: {}, plan: { flows: { story: [] }, tasks: [] } },
      journal: { append: (...more) => events.push(...more) },
    },
    async () => ({ tasks: [], stories: {}, epics: {}, inOrder: new Set() }),
  );
  onTestFinished(() => rmSync(dir, { recursive: true }));
  return { check, save, events };
}

test.each([
  ['gone', ({ file }) => rmSync(file)],
  ['half there', ({ save }) => save({ '1-1-a': 'backlog' })],
])('a board that is %s while git replaces it drops no story, and its next version counts', async (_, disturb) => {
  let reads = 0;
  const { check, save, events } = watching((board) => {
    if (reads++ > 0) return board.read();
    disturb(board);
    try {
      return board.read();
    } finally {
      board.save(WHOLE);
    }
  });

  await check();
  expect([reads > 0, events]).toEqual([true, []]);

  save({ ...WHOLE, '1-2-b': 'done' });
  await check();
  expect(events).toMatchObject([{ type: 'task-revised', task: '1-2-b', revision: { closed: true } }]);
});
