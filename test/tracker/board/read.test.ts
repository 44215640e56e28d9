import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { UserError } from '../../../src/problem.ts';
import { carryBoard, finishBoard } from '../../../src/tracker/board/merge.ts';
import { readBoard } from '../../../src/tracker/board/read.ts';
import { scanBoard } from '../../../src/tracker/board/scan.ts';
import { boardOf } from '../../bmad/project.ts';

const fixtures = new URL('fixtures/', import.meta.url);
const fixture = (name) => readFileSync(new URL(name, fixtures));
const read = (text) => readBoard(Buffer.from(text), 'board.yaml');
const pairs = ({ stories }, field) => stories.map((story) => [story.key, story[field]]);
const samples = readdirSync(fixtures).flatMap((name) => /^(.*)\.expected\.json$/.exec(name)?.[1] ?? []);

function kindOf({ stories, epics, others }, key) {
  return [
    ...stories.filter((story) => story.key === key).map(({ epic }) => ({ kind: 'story', epic })),
    ...epics.filter((epic) => epic.key === key).map(({ id }) => ({ kind: 'epic', epic: id })),
    ...epics.filter((epic) => epic.retrospective?.key === key).map(({ id }) => ({ kind: 'retrospective', epic: id })),
    ...others.filter((other) => other.key === key).map(() => ({ kind: 'other', epic: null })),
  ][0];
}

test.each(samples)('%s is read as labelled, also with CRLF and tabs', (name) => {
  const text = fixture(`${name}.yaml`).toString();
  for (const variant of [text, text.replaceAll('\n', '\r\n'), text.replaceAll('  ', '\t')]) {
    const entries = scanBoard(Buffer.from(variant), name);
    const reading = entries.map(({ key, status }) => ({ key, ...kindOf(read(variant), key), rawStatus: status }));
    expect(reading).toEqual(JSON.parse(fixture(`${name}.expected.json`)));
  }
});

test('legacy words are normalised, and home-made ones are kept', () => {
  const { stories, epics } = read(fixture('16-status-words.yaml'));
  expect(stories.map(({ status, dropped }) => [status, dropped])).toEqual([
    ['ready-for-dev', false],
    ['superseded', true],
    ['moved-to-epic-4', true],
    ["won't do", true],
    ['in-progress', false],
    ['deployed', false],
  ]);
  expect(epics).toMatchObject([{ status: 'in-progress', retrospective: { open: false } }]);
});

test.each([
  '1-1-a: READY_FOR_DEV',
  '"1-1-a": "ready-for-dev" # x: y',
  "'1-1-a' :\t'Ready for dev'",
  '1-1-a:ready-for-dev',
  '1-1-a: { title: A, status: ready-for-dev }',
  '1-1-a:\n    notes: |\n      status: done\n    status: ready-for-dev',
  'epic-1:\n    status: backlog\n    stories:\n      1-1-a: ready-for-dev',
  'epic-1: backlog\nlast_updated: today\n  1-1-a: ready-for-dev\nepic-notes:\n  1-1-a: slow',
])('%j is one story, ready for dev', (entry) => {
  expect(pairs(read(boardOf(entry)), 'status')).toEqual([['1-1-a', 'ready-for-dev']]);
});

test('a story that was split is not waited for', () => {
  expect(pairs(read(boardOf('1-1-a: split')), 'dropped')).toEqual([['1-1-a', true]]);
});

test('a key listed twice holds that story alone, and only if the statuses differ', () => {
  const [twice, other] = read(fixture('04-duplicate-key.yaml')).stories;
  expect(twice.status).toBe('done or backlog');
  expect(twice.hold.message).toMatch(/line 4.*line 6/);
  expect(other.hold).toBeUndefined();
  expect(pairs(read(boardOf('1-1-a: Done', '1-1-a: completed')), 'hold')).toEqual([['1-1-a', undefined]]);
});

test('a story with no status or no colon is held, and a stray line is shown', () => {
  const { stories, others } = read(boardOf('1-1-a:', '1-2-b: done', '1-3-c backlog', 'Epic 2 comes later'));
  expect(stories.filter(({ hold }) => hold?.message.includes('no status')).map(({ key }) => key)).toEqual([
    '1-1-a',
    '1-3-c',
  ]);
  expect(others).toEqual([{ key: '"Epic 2 comes later"', status: '', line: 5 }]);
});

test.each([
  ['09-split-stories', ['0.0', '1.2a', '1.2b', '1.10', '1.3']],
  ['10-three-numbers', ['2.1', '2.5', '2.5.1', '3.5.1']],
  ['11-decimal-epic', ['2.5.1']],
  ['12-namespaces', ['web-1.1', 'app-1.1']],
  ['13-named-epic', [undefined, 'WIND-002']],
  ['14-non-ascii', ['1.1', '1.2', '1.2.1']],
])('the short numbers of %s', (name, numbers) => {
  expect(read(fixture(`${name}.yaml`)).stories.map(({ number }) => number)).toEqual(numbers);
});

test('words in a slug do not make a story an epic or a retrospective', () => {
  const keys = ['1-1-epic-2-import', '1-2-sprint-retrospective', '1-3', '1.4-dots', 'story-1-5-x', '01-06-padded'];
  const sprint = read(boardOf('Epic-1-basics: backlog', ...keys.map((key) => `${key}: backlog`)));
  expect(pairs(sprint, 'epic')).toEqual(keys.map((key) => [key, '1']));
});

test('under an epic any key with a status is a story, and notes are not', () => {
  const stories = [
    'a-02-sort: planned',
    '15-R1-unify: TODO',
    'Dark mode: Not started',
    'b-03-x: deployed',
    'y: blocked',
  ];
  const notes = ['status: in-progress', 'owner: sam', '15-spike-x: backlog', 'q3-goal: Ship it'];
  const sprint = read(boardOf('prd: done', 'epic-15: backlog', ...stories, ...notes));
  expect(sprint.stories.map(({ key, epic, status }) => `${epic} ${key} ${status}`)).toEqual([
    '15 a-02-sort backlog',
    '15 15-R1-unify backlog',
    '15 Dark mode backlog',
    '15 b-03-x deployed',
    '15 y blocked',
  ]);
  expect(sprint.others.map(({ key }) => key)).toEqual(['prd', 'status', 'owner', '15-spike-x', 'q3-goal']);
});

test.each([boardOf('login: done', 'dark-mode: todo'), 'project: x\nlogin: done\ndark-mode: todo\n'])(
  'the plain words of a hand-written board are stories: %j',
  (text) => {
    expect(pairs(read(text), 'status')).toEqual([
      ['login', 'done'],
      ['dark-mode', 'backlog'],
    ]);
  },
);

test('titles and needs are taken from nested entries', () => {
  const text = boardOf('1-3-c:', '  title: C', '  depends_on:', '  - 1-1-a', '  - "1.2"', '  status: review');
  expect(read(text).stories).toMatchObject([{ title: 'C', status: 'review', declaredNeeds: ['1-1-a', '1.2'] }]);
  expect(read(fixture('18-nested-map.yaml')).stories[1].declaredNeeds).toEqual(['1-1-list-kites']);
});

test.each([
  '',
  'milestones:\n  - name: beta\n    status: done\n',
  'epics:\n  - id: 1\n    status: backlog\n',
  'stories:\n  done: [1-1-a]\n  backlog: [1-2-b]\n',
  boardOf('epic-1:', '  stories:', '    - id: 1-1-a'),
  boardOf('epic-1:', '  stories:', '    - 1-1-a'),
  boardOf('owner: Sam'),
])('an unknown layout is refused, never empty: %j', (text) => {
  expect(() => read(text)).toThrow(/unsupported/);
});

test('conflict markers are an error with their line', () => {
  const text = `${boardOf('1-1-a: done')}<<<<<<< HEAD\n  1-2-b: done\n=======\n  1-2-b: review\n>>>>>>> x\n`;
  expect(() => read(text)).toThrow(/board.yaml:3: .*conflict/);
});

test('mangled boards give a reading or a UserError', () => {
  const piece = fc.constantFrom(...'\n\r\t :#"\'{}[]|-,\xff', 'status: ', 'epic-1', '1-1-a', '\naction_items:\n- a');
  const edits = fc.array(fc.tuple(fc.nat(200), fc.nat(5), piece), { maxLength: 12 });
  fc.assert(
    fc.property(fc.constantFrom(...samples), edits, (name, changes) => {
      const base = fixture(`${name}.yaml`);
      const splice = (text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut);
      const mangled = Buffer.from(changes.reduce(splice, base.toString('latin1')), 'latin1');
      try {
        carryBoard('b', { base, changed: mangled, onto: base });
        const { stories } = readBoard(mangled, 'b');
        for (const { key } of stories) {
          const after = readBoard(finishBoard('b', { onto: mangled }, { story: key }), 'b').stories;
          expect(after.map((story) => [story.key, story.status])).toEqual(
            stories.map((story) => [story.key, story.key === key ? 'done' : story.status]),
          );
        }
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
      }
    }),
    { numRuns: 3000 },
  );
});

test.each([' ', '1-', 'a-', '"', ':', '{', '#', 'epic-'])('a megabyte of %j does not hang', (piece) => {
  const run = piece.repeat(1_000_000 / piece.length);
  expect(read(boardOf('1-1-a: done', `x${run}x: done`, `1-2-b: x${run}x`)).stories).toHaveLength(2);
});
