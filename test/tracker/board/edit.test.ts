import { chmodSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { withStatuses } from '../../../src/tracker/board/edit.ts';
import { carryBoard, finishBoard } from '../../../src/tracker/board/merge.ts';
import { STATUSES } from '../../../src/tracker/tracker.ts';
import { BOARD, boardOf, projectWith } from '../../bmad/project.ts';

const bytes = (text) => (text === undefined ? undefined : Buffer.from(text, 'latin1'));
const versions = (base, changed, onto) => ({ base: bytes(base), changed: bytes(changed), onto: bytes(onto) });
const carry = (...texts) => carryBoard('b', versions(...texts))?.toString('latin1');
const finish = (finished, ...texts) => finishBoard('b', versions(...texts), finished).toString('latin1');

test('changing one status leaves every other byte alone', () => {
  const junk = fc.string({ unit: fc.constantFrom(...'a :#"\xff\xa0\x85\xe2\xc3', 'done'), maxLength: 6 });
  const entry = fc.record({
    indent: fc.constantFrom('  ', '   ', '\t', ''),
    slug: fc.constantFrom('done', 'caf\xc3\xa9', 'caf\xe9', 'voil\xc3\xa0'),
    gap: fc.constantFrom(' ', '\t', '    '),
    quote: fc.constantFrom('', '"', "'"),
    status: fc.constantFrom('Deployed', 'on hold', 'pr\xeat', 'voil\xc3\xa0'),
    tail: fc.oneof(
      fc.constantFrom('', '  '),
      junk.map((text) => ` # ${text}`),
    ),
    ending: fc.constantFrom('\n', '\r\n', '\r', '\n\n', '\n# 1-0-done: done\n'),
  });
  const render = (head, entries) =>
    `${head}development_status:\n${entries
      .map((e, n) => `${e.indent}1-${n}-${e.slug}:${e.gap}${e.quote}${e.status}${e.quote}${e.tail}${e.ending}`)
      .join('')}last: x`;
  const head = fc.constantFrom('', '\xef\xbb\xbf', 'story_location: {project-root}/\xff\n');
  fc.assert(
    fc.property(
      head,
      fc.array(entry, { minLength: 1 }),
      fc.nat(),
      fc.constantFrom(...STATUSES),
      (top, all, n, status) => {
        const index = n % all.length;
        const key = bytes(`1-${index}-${all[index].slug}`).toString();
        const after = withStatuses(bytes(render(top, all)), 'b', new Map([[key, status]]));
        expect(after.toString('latin1')).toBe(render(top, all.with(index, { ...all[index], status })));
      },
    ),
    { numRuns: 1000 },
  );
});

test('setStatus edits a nested status, keeps the mode and refuses an unlisted key', () => {
  const { dir, tracker } = projectWith({ [BOARD]: boardOf('1-1-a:', '  status: backlog # soon') });
  chmodSync(join(dir, BOARD), 0o640);
  tracker.setStatus(dir, '1-1-a', 'review');
  expect(readFileSync(join(dir, BOARD), 'utf8')).toBe(boardOf('1-1-a:', '  status: review # soon'));
  expect(statSync(join(dir, BOARD)).mode & 0o777).toBe(0o640);
  expect([tracker.statusOf(dir, '1-1-a'), tracker.statusOf(dir, '9-9-z')]).toEqual(['review', undefined]);
  expect(() => tracker.setStatus(dir, '9-9-z', 'done')).toThrow(/not on the board/);
});

const sprint = (epic, a, b, retro = 'optional') =>
  boardOf(`epic-1: ${epic}`, `1-1-a: ${a}`, `1-2-b: ${b}`, `epic-1-retrospective: ${retro}`);
const fresh = sprint('backlog', 'backlog', 'backlog');
const item = (action, status = 'open') => `  - epic: 1\n    action: ${action}\n    status: ${status}\n`;

test('carry sets what changed and keeps what the other side did', () => {
  const changed = sprint('backlog', 'review', 'backlog');
  const carried = carry(fresh, changed, `# mine\n${sprint('backlog', 'backlog', 'done')}`);
  expect(carried).toBe(`# mine\n${sprint('backlog', 'review', 'done')}`);
  expect(carry(fresh, changed, carried)).toBe(carried);
  expect(carry(fresh, 'wrecked', changed)).toBe(changed);
  expect(carry(undefined, changed, undefined)).toBe(changed);
});

test("a landing takes nothing but its own line from the agent's board, and moves the epic", () => {
  const boasting = `${sprint('done', 'done', 'done', 'done')}action_items:\n${item('x')}`;
  expect(finish({ story: '1-1-a' }, fresh, boasting, fresh)).toBe(sprint('in-progress', 'done', 'backlog'));
  expect(finish(undefined, fresh, boasting, fresh)).toBe(fresh);
  const last = (other) => finish({ story: '1-1-a' }, fresh, fresh, sprint('backlog', 'review', other));
  expect(last('cancelled')).toBe(sprint('done', 'done', 'cancelled'));
  expect(last('deployed')).toBe(sprint('in-progress', 'done', 'deployed'));
});

test.each([
  ['no section', '', `\naction_items:\n${item('new')}`],
  ['an empty list', 'action_items: []\nx: 1\n', `action_items:\n${item('new')}x: 1\n`],
  ['other items', `action_items:\n${item('theirs')}\nx: 1\n`, `action_items:\n${item('theirs')}${item('new')}\nx: 1\n`],
  ['an inline list', 'action_items: [a, "b, c"] # old\n', `action_items: # old\n  - a\n  - "b, c"\n${item('new')}`],
  [
    'an inline list of several lines',
    "action_items: [\n  {action: it's à, on: [1, 2]}, # why\n  'x'']',\n]\nx: 1\n",
    `action_items: # why\n  - {action: it's à, on: [1, 2]}\n  - 'x'']'\n${item('new')}x: 1\n`,
  ],
  ['a word', 'action_items: none yet\n', `action_items:\n  - none yet\n${item('new')}`],
  ['unindented items', 'action_items:\n- a: b', `action_items:\n- a: b\n${item('new').replace(/^ {2}/gm, '')}`],
])("a retrospective's action items join %s, once", (_, tail, wanted) => {
  const crlf = (text) => text.replaceAll('\n', '\r\n');
  const base = sprint('done', 'done', 'done');
  const changed = `${sprint('done', 'backlog', 'done')}action_items:\n${item('new')}`;
  const landed = finish({ retrospectiveOf: '1' }, base, changed, crlf(base + tail));
  expect(landed).toBe(crlf(sprint('done', 'done', 'done', 'done') + wanted));
  expect(finish({ retrospectiveOf: '1' }, base, changed, landed)).toBe(landed);
});

test('an action item that was re-quoted and closed is updated, not repeated', () => {
  const board = (text) => `${fresh}action_items:\n${text}`;
  expect(carry(board(item('x')), board(item('"x"', 'done')), board(item('x')))).toBe(board(item('x', 'done')));
});

test('an inline list keeps its bytes until it gains an item, and stays the same YAML list when it does', () => {
  const text = fc.string({ unit: fc.constantFrom(...`ab ,:#'"[]{}\\à`) });
  const items = fc.array(fc.oneof(text, fc.record({ action: text }), fc.array(text)));
  const board = (list) =>
    `${fresh}action_items: ${stringify(list, { collectionStyle: 'flow', lineWidth: 0 }).replaceAll('\n', '\n ')}\n`;
  fc.assert(
    fc.property(items, (list) => {
      expect(carry(fresh, fresh, board(list))).toBe(board(list));
      const carried = carry(board(list), board([...list, 'new']), board(list));
      expect(parse(carried).action_items).toEqual([...list, 'new']);
    }),
  );
});

test("a landing that reaches the user's board overrules neither a story that they have blocked, nor one that they have added", () => {
  const board = (epic, a, more = '') => `development_status:\n  epic-1: ${epic}\n  1-1-a: ${a}\n${more}`;
  const [base, landed] = [board('backlog', 'backlog'), board('done', 'done')];
  expect(carry(base, landed, board('backlog', 'blocked'))).toContain('1-1-a: blocked');
  expect(carry(base, landed, board('backlog', 'in-progress'))).toBe(landed);
  expect(carry(base, landed, board('backlog', 'backlog', '  1-2-b: backlog\n'))).toBe(
    board('in-progress', 'done', '  1-2-b: backlog\n'),
  );
});
