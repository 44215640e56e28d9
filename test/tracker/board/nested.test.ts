import fc from 'fast-check';
import { expect, test } from 'vitest';
import { UserError } from '../../../src/problem.ts';
import { reopenStory } from '../../../src/tracker/board/edit.ts';
import { carryBoard, finishBoard } from '../../../src/tracker/board/merge.ts';
import { readBoard } from '../../../src/tracker/board/read.ts';
import { BOARD, boardOf, IMPL, projectWith } from '../../bmad/project.ts';
import { layouts } from './layouts.ts';

const read = (text) => readBoard(Buffer.from(text), 'b');

test.each(layouts)('%s: read, finished and reopened, with only status words changed', (_, versions) => {
  for (const board of versions) {
    const open = board('in-progress', 'done', 'backlog');
    const { stories, others } = read(open);
    expect([...others, ...stories.map(({ epic, number, status, hold }) => [epic, number, status, hold])]).toEqual([
      ['1', '1.1', 'done', undefined],
      ['1', '1.2', 'backlog', undefined],
    ]);
    const [first, second] = stories.map(({ key }) => key);
    const changed = board('in-progress', 'done', 'review');
    expect(`${carryBoard('b', { base: open, changed, onto: open })}`).toBe(`${changed}`);
    const finished = finishBoard('b', { onto: open }, { story: second });
    expect(`${finished}`).toBe(`${board('done', 'done', 'done')}`);
    expect(`${reopenStory(finished, 'b', second)}`).toBe(`${open}`);
    expect(`${reopenStory(open, 'b', first)}`).toBe(`${board('backlog', 'backlog', 'backlog')}`);
  }
});

test('a story brings its title, text, needs and file, and an epic its title and retrospective', () => {
  const { dir, tracker } = projectWith({
    [BOARD]: `epics:
  - name: Shop
    stories:
      - id: pay
        title: Pay
        status: PENDING
        file: ${IMPL}/checkout.md
        description: >
          Takes cards.
        acceptance_criteria:
          - No fee
        blocked_by: ["1.10"]
        blocks:
          - refund
    retrospective:
      status: optional
`,
    [`${IMPL}/checkout.md`]: '',
  });
  expect(tracker.read(dir)).toMatchObject({
    stories: [
      {
        key: 'pay',
        epic: 'Shop',
        title: 'Pay',
        status: 'backlog',
        description: 'description: Takes cards.\n- No fee',
        declaredNeeds: ['1.10'],
        declaredBlocks: ['refund'],
      },
    ],
    epics: [{ id: 'Shop', title: 'Shop', retrospective: { key: 'epic-Shop-retrospective', open: true } }],
  });
  expect(tracker.storyFile(dir, 'pay').path).toBe(`${IMPL}/checkout.md`);
  tracker.setStatus(dir, 'pay', 'done');
  expect(tracker.statusOf(dir, 'pay')).toBe('done');
  tracker.reopen(dir, 'pay');
  expect(tracker.statusOf(dir, 'pay')).toBe('backlog');
  expect(() => tracker.reopen(dir, 'refund')).toThrow('refund is not on the board');
});

test('no story of a nested board vanishes: it is held, or the board is refused with the line', () => {
  const board = (item) => `epics:\n  - id: 1\n    stories:\n      - {id: 1-1, status: done}\n      - ${item}\n`;
  for (const item of ['1-2', 'id: 1-2', '{id: 1-2}', '{id: 1-2, status: }', '1-2:'])
    expect(read(board(item)).stories[1].hold, item).toMatchObject({
      line: 5,
      message: '1-2 has no status on its line.',
    });
  expect(read(board('{id: 1-1, status: todo}')).stories[0].hold.message).toContain('more than once');
  expect(() => read(board('{id: 1-2, title: a: b, status: todo}'))).toThrow(/b:5: It is not valid YAML/);
});

test.each(['\u00a0', ' \u00a0', '\u00a0 '])(
  'a no-break space after a colon is a space, and an edit keeps it: %j',
  (gap) => {
    const board = (status) =>
      `epics:\n  - id: 1\n    stories: \n      - id: 2\n        title: Pay: by card\n        status: ${status}\n`.replace(
        /(?<=id|stories|title|status): /g,
        `:${gap}`,
      );
    expect(read(board('todo')).stories).toMatchObject([
      { key: '1-2', epic: '1', title: 'Pay: by card', status: 'backlog' },
    ]);
    expect(`${finishBoard('b', { onto: Buffer.from(board('todo')) }, { story: '1-2' })}`).toBe(board('done'));
  },
);

test("BMAD's section counts, and a summary beside it does not", () => {
  const text = `epics:\n  - id: 1\n    stories: [{id: 1-1, status: backlog}]\n${boardOf('1-1-a: done')}`;
  expect(read(text).stories).toMatchObject([{ key: '1-1-a', status: 'done' }]);
});

test('mangled nested boards give a reading or a UserError, and finishing a story moves no other', () => {
  const piece = fc.constantFrom(...'\n\t :#"\'{}[]|-,\xff', '- ', 'status: ', 'stories:', 'id: 1-1');
  const edits = fc.array(fc.tuple(fc.nat(150), fc.nat(4), piece), { maxLength: 5 });
  const statuses = (bytes) => new Map(read(bytes).stories.map(({ key, status }) => [key, status]));
  fc.assert(
    fc.property(fc.constantFrom(...layouts), edits, ([, [board]], changes) => {
      const splice = (text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut);
      const onto = Buffer.from(changes.reduce(splice, board('backlog', 'review', 'todo').toString('latin1')), 'latin1');
      try {
        for (const { key } of read(onto).stories.filter(
          ({ hold, status }) => !hold && /^(review|backlog)$/.test(status),
        ))
          expect(statuses(finishBoard('b', { onto }, { story: key }))).toEqual(statuses(onto).set(key, 'done'));
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
      }
    }),
    { numRuns: 1500 },
  );
});

test.each(['- ', '[', 'a:\n '])('endless nesting of %j is refused', (piece) => {
  expect(() => read(`stories:\n  ${piece.repeat(100_000)}`)).toThrow(UserError);
});
