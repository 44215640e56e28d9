import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse, parseDocument } from 'yaml';
import { addStories } from '../../src/backlog/add-stories.ts';
import { parseEpics } from '../../src/bmad/epics.ts';
import { withSections } from '../../src/bmad/epics-add.ts';
import { makePlan } from '../../src/plan/make-plan.ts';
import { findLayout } from '../../src/tracker/find-layout.ts';
import { openTracker } from '../../src/tracker/registry.ts';
import { BOARD, boardOf, folderWith } from '../bmad/project.ts';
import { layouts } from '../tracker/board/layouts.ts';

const EPICS = '_bmad-output/planning-artifacts/epics.md';
const draft = (title, ...needs) => ({ title, text: 'As a user.', criteria: ['It works'], needs });

async function add(files, stories, epic = { title: 'Export' }, settings = {}) {
  const dir = folderWith(files);
  const added = addStories(dir, settings, { stories, epic });
  for (const [path, bytes] of added.files) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), bytes);
  }
  const plan = await makePlan(dir, openTracker(findLayout(dir, settings)), ['all']);
  return { ...added, plan, read: (path) => readFileSync(join(dir, path), 'utf8') };
}

function isOneInsertion(before, after) {
  const common = [...before].findIndex((byte, index) => byte !== after[index]);
  return common < 0 || before.subarray(common).equals(after.subarray(after.length - before.length + common));
}

test('an empty project gets epics and a board, with each story after those that it needs', async () => {
  const { keys, read } = await add({}, [draft('Download button', 1), draft('CSV writer')]);
  expect(keys).toEqual(['1-2-download-button', '1-1-csv-writer']);
  expect(Object.entries(parse(read(BOARD)).development_status).join(' ')).toBe(
    'epic-1,backlog 1-1-csv-writer,backlog 1-2-download-button,backlog epic-1-retrospective,optional',
  );
  const body = 'As a user.\n\n**Acceptance Criteria:**\n\n1. It works\n\n**Depends on:**';
  expect(read(EPICS)).toBe(
    `## Epic 1: Export\n\n### Story 1.1: CSV writer\n\n${body} None\n\n### Story 1.2: Download button\n\n${body} Story 1.1\n`,
  );
});

test.each(layouts)('%s: stories join an epic or start one, and every byte stays', async (_, versions) => {
  for (const board of versions) {
    const before = board('in-progress', 'done', 'backlog');
    for (const [epic, numbers] of [
      [{ id: '1' }, ['1.3', '1.4']],
      [{ title: 'Export: é' }, ['2.1', '2.2']],
    ]) {
      const stories = [draft('CSV: "café" #1', '1.2'), draft('[Button]', 0)];
      const { files, keys, plan } = await add({ [BOARD]: before }, stories, epic);
      expect(plan.stories.slice(2)).toMatchObject([
        { key: keys[0], number: numbers[0], title: 'CSV: "café" #1', status: 'backlog', needs: [plan.stories[1].key] },
        { key: keys[1], number: numbers[1], title: '[Button]', source: { kind: 'epics' }, needs: [keys[0]] },
      ]);
      expect(isOneInsertion(before, files.get(BOARD))).toBe(true);
      const isYaml = (bytes) => parseDocument(`${bytes}`).errors.length === 0;
      if (!before.includes('\t')) expect(isYaml(files.get(BOARD))).toBe(isYaml(before));
    }
  }
});

test('a finished epic opens again, and its new story goes before the next epic and past numbers in use', async () => {
  const text =
    '## Epic 1: A\r\n### Story 1.1: One\r\n### Story 1.4: Cut\r\ncaf\xe9\r\n## Epic 2: B\r\n### Story 2.1: Two';
  const board = (epic, ...more) =>
    boardOf(`epic-1: ${epic}`, '1-1-one: done', ...more, 'epic-2: done', '2-1-two: done');
  const before = Buffer.from(text, 'latin1');
  const { files, read } = await add({ [BOARD]: board('done'), [EPICS]: before }, [draft('New')], { id: '1' });
  expect(read(BOARD)).toBe(board('in-progress', '1-5-new: backlog'));
  expect(read(EPICS)).toMatch(/\r\n\r\n### Story 1.5: New\r\n.*None\r\n\r\n## Epic 2/s);
  expect(isOneInsertion(before, files.get(EPICS))).toBe(true);
});

test.each([
  ['epics and no board', { 'docs/epics.md': '### Story 3.1: Old\n' }, {}, 'docs/epics.md', ['3-1-old', '4-1-new']],
  [
    'shards',
    { 'docs/epics/epic-1-a.md': '### Story 1.1: Old\n' },
    {},
    'docs/epics/epic-2-export.md',
    ['1-1-old', '2-1-new'],
  ],
  [
    'named epics',
    { 'epic-1.md': '### Story 1.1: Old\n' },
    { epics: ['epic-1.md'] },
    'epic-1.md',
    ['1-1-old', '2-1-new'],
  ],
  ['an empty board', { [BOARD]: 'development_status: {} # soon\nx: 1' }, {}, EPICS, ['1-1-new']],
  ['a hand-written board', { [BOARD]: boardOf('login: todo') }, {}, EPICS, ['login', '1-1-new']],
])('with %s', async (_, files, settings, file, keys) => {
  const { plan } = await add(files, [draft('New')], undefined, settings);
  expect(plan.stories.map(({ key }) => key)).toEqual(keys);
  expect(plan.stories.at(-1).section.file).toBe(file);
});

test('a story with plain words for a key can be needed', async () => {
  const board = boardOf('login: todo', 'Dark mode: todo', 'search: todo');
  const { plan } = await add({ [BOARD]: board }, [draft('A'), draft('B', 0, 'login', 'Dark mode')]);
  expect(plan.stories.at(-1).needs).toEqual(['login', 'Dark mode', '1-1-a']);
});

test('a spec folder gains items in its list', async () => {
  const list = '_bmad-output/specs/spec-a/stories.yaml';
  const before = '# mine\n- id: "1"\n  title: Old\n  description: |\n    Text\n';
  const { keys, plan, read } = await add({ [list]: before }, [draft('New', '1')]);
  expect(read(list).startsWith(before)).toBe(true);
  expect(plan.stories[1]).toMatchObject({
    key: keys[0],
    needs: ['1'],
    description: expect.stringContaining('1. It works'),
  });
});

test.each([
  [[], undefined, /0 stories/],
  [[draft(' '), draft('B', 7, '9.9')], undefined, /1 needs a title.*needs new story 8.*no story "9.9"/s],
  [[draft('A', 1), draft('B', 0)], undefined, /"A" needs "B" needs "A"/],
  [[{ ...draft('A'), text: '', criteria: [] }], undefined, /no text/],
  [[draft('A')], { id: '5' }, /no epic with the number "5"/],
  [[draft('A')], undefined, /epics.md: .*never closed/],
])('bad input is refused: %j', async (stories, epic, message) => {
  await expect(add({ [BOARD]: boardOf('1-1-a: done'), [EPICS]: '```\n' }, stories, epic)).rejects.toThrow(message);
});

test("a draft's words start no section and declare nothing", () => {
  const line = fc.constantFrom(
    ...['### Story 9.1: X', '# Epic 9: X', '**Story 9.2: X**', '```', '~~~', '<!--', '-->', '', 'plain', '- Story 9.3'],
    ...[
      '**Depends on:** 9.4',
      'Dependencies',
      '## Prerequisites',
      'a | Blocked by: 9.5',
      'So. Blocks: 9.6',
      '- Blocks',
    ],
  );
  fc.assert(
    fc.property(fc.array(line), fc.array(line), (lines, criteria) => {
      const story = (id) => ({ id, title: 'T', text: lines.join('\n'), criteria, needs: ['1.1'] });
      const { sections } = parseEpics('e', `${withSections(Buffer.alloc(0), [story('2.1'), story('2.2')], {})}`);
      expect(
        sections.map(({ id, declaration, blocks }) => [id, blocks, ...declaration.references.map((each) => each.id)]),
      ).toEqual([
        ['2.1', undefined, '1.1'],
        ['2.2', undefined, '1.1'],
      ]);
    }),
    { numRuns: 500 },
  );
});
