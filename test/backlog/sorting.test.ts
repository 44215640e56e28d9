import fc from 'fast-check';
import { expect, test } from 'vitest';
import { extendBacklog } from '../../src/backlog/backlog.ts';
import { readLedger } from '../../src/backlog/ledger.ts';
import { bundlesOf, checkSorting, inBatches, joinSortings, sortedLedger } from '../../src/backlog/sorting.ts';
import { LEDGER, sortingOf } from '../rig/drafts.ts';
import { BOARD, boardText } from '../rig/sprint.ts';
import { backlogWith } from './project.ts';

const TEXT = `# Deferred Work

## Deferred from: code review of 1-1-list (2027-02-01)

- The warning is gone
- A leak in cart, which
  wraps
- ~~An old one~~

## Deferred from: code review of story 1.10 (2027-01-02)

1. Somebody must decide

### DW-7: A typo in menu

origin: story 2-1-pay
status: open
`;
const board = { [BOARD]: boardText({ '1-1-list': 'done', '1-10-find': 'done', '2-1-pay': 'done' }) };
const firstWords = (entries) => entries.map(({ title }) => title.split(' ', 2).join(' '));

test.each([
  [[], ['The warning', 'A leak', 'Somebody must', 'A typo']],
  [['1.1'], ['The warning', 'A leak']],
  [['1.10,dw-7'], ['Somebody must', 'A typo']],
  [['epic-2'], ['A typo']],
  [['DW-5..DW-9'], ['A typo']],
])('%j selects its open entries', async (selection, titles) => {
  expect(firstWords(readLedger(await backlogWith({ ...board, [LEDGER]: TEXT }), selection, false).toSort)).toEqual(
    titles,
  );
});

test.each(['\n', '\r\n'])(
  'after a sweep each entry is closed, bundled or waiting, and no byte is lost (%j)',
  async (ending) => {
    const text = TEXT.replaceAll('\n', ending);
    const before = await backlogWith({ ...board, [LEDGER]: text });
    const { bytes, toSort } = readLedger(before, [], false);
    const sorting = sortingOf(toSort);
    expect(await checkSorting(before, toSort, sorting)).toEqual([]);
    const sorted = sortedLedger(bytes, sorting, '2027-03-01');
    const { files } = await extendBacklog(before, bundlesOf(sorting, '2027-03-01'));

    expect(sorted.toString().replace(/^ +(status|resolution|question|answer):.*\r?\n/gm, '')).toBe(text);
    expect(sortedLedger(sorted, sorting, '2027-03-02')).toEqual(sorted);
    const after = await backlogWith({ ...Object.fromEntries(files), [LEDGER]: sorted });
    const ledger = readLedger(after, [], false);
    expect([ledger.toSort, firstWords(ledger.waiting)]).toEqual([[], ['Somebody must']]);
    expect(ledger.bundles.map(({ story, entries }) => [story.key, story.needs, firstWords(entries)])).toEqual([
      ['3-1-mend-cart', [], ['A leak']],
      ['3-2-mend-menu', [], ['A typo']],
    ]);
    expect(readLedger(after, [ledger.waiting[0].id], false).toSort).toHaveLength(1);
  },
);

test.each(['\n  Euros.', '\nEuros.', '\n  - Euros.', ' Euros.'])(
  '%j after a question is its answer',
  async (answer) => {
    const ledger = `- A price\n  question: Which currency?\n  answer:${answer}\n- A size\n  question: Which unit?\n  answer: \n---\n`;
    const { toSort, waiting } = readLedger(await backlogWith({ [LEDGER]: ledger }), [], false);
    expect(toSort.map(({ text }) => text)).toEqual([expect.stringContaining('Euros')]);
    expect(firstWords(waiting)).toEqual(['A size']);
  },
);

test('a sorting that drops, repeats or invents an entry, or has no proof, is told so', async () => {
  const backlog = await backlogWith({ [LEDGER]: TEXT });
  const { toSort } = readLedger(backlog, [], false);
  const { mended, stories } = sortingOf(toSort, 'src/nowhere.js');
  const forPerson = ['DW-7', 'DW-8'].map((id) => ({ id, question: 'Why?' }));
  expect((await checkSorting(backlog, toSort, { mended, stories, forPerson })).join('\n')).toMatch(
    /is in no list.*DW-7 appears more than once.*"DW-8" is not the id.*"src\/nowhere.js", is not a path/s,
  );
});

test('a ledger of 370 KB and 200 entries is sorted in parts, and no entry or byte is lost', async () => {
  const fates = ['is gone', 'is for us to decide'];
  const text = Array.from({ length: 200 }, (_, index) => {
    const body = `Fault ${index} ${fates[index % 2]}. ${'More words. '.repeat(155)}`;
    return index < 100 ? `- ${body}\n` : `\n### DW-${index}: Fault ${index}\n\n${body}\nstatus: open\n`;
  }).join('');
  const { bytes, toSort } = readLedger(await backlogWith({ ...board, [LEDGER]: text }), [], false);
  expect(bytes.length).toBeGreaterThan(370_000);
  const sorting = joinSortings(inBatches(toSort).map((batch) => sortingOf(batch)));
  const sorted = sortedLedger(bytes, sorting, '2027-03-01');

  const after = readLedger(await backlogWith({ ...board, [LEDGER]: sorted }), [], false);
  expect([sorting.mended.length, after.waiting.length, after.toSort.length]).toEqual([100, 100, 0]);
  const unmarked = (ledger) => ledger.replace(/^ *(status|resolution|question|answer):.*\n/gm, '');
  expect(unmarked(sorted.toString())).toBe(unmarked(text));
});

test('a table is not passed over in silence', async () => {
  const { notices } = readLedger(await backlogWith({ [LEDGER]: '- One\n\n| Item |\n| --- |\n| Two |\n' }), [], false);
  expect(notices).toMatchObject([{ file: LEDGER, line: 3 }]);
});

test('batches hold every entry once and in order, and stay near their size', () => {
  const lengths = fc.array(fc.integer({ min: 1, max: 5000 }), { maxLength: 300, size: 'max' });
  fc.assert(
    fc.property(lengths, (sizes) => {
      const entries = sizes.map((size, id) => ({ id, text: 'x'.repeat(size) }));
      const batches = inBatches(entries);
      expect(batches.flat()).toEqual(entries);
      for (const batch of batches) {
        expect(batch.length).toBeLessThan(45);
        expect(batch.map(({ text }) => text).join('').length).toBeLessThan(66_000);
      }
    }),
    { numRuns: 30 },
  );
});
