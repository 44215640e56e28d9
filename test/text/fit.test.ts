import { expect, test } from 'vitest';
import { fitMessage, fitSummary } from '../../src/text/fit.ts';

test('lines break between words, under the start of their text', () => {
  const text = 'a.yaml:3: The board holds conflict markers.\n  Fix: Keep the right lines and commit the file.';
  expect(fitMessage(text, 32)).toBe(
    'a.yaml:3: The board holds\nconflict markers.\n  Fix: Keep the right lines and\n       commit the file.',
  );
});

test.each([
  ['To run those: ', 'storyloop run epic-1 epic-2 epic-3 epic-4 epic-5', ''],
  ['', 'git init && git add -A && git commit -m "Start"', ''],
  ['Add to .storyloop/config.yaml: ', 'agents: { claude: { sandbox: false } }', ''],
  ['Name the right one, as in ', '"board: docs/sprint-status.yaml"', '.'],
  ['To find out, run ', '`storyloop plan --infer all`', ' first.'],
])('what is to be copied stays on one line: %s%s', (before, span, after) => {
  expect(fitMessage(`  Fix: ${before}${span}${after}`, 30)).toContain(span);
});

test('a table keeps its rows', () => {
  const row = '  1.2  A long title of a story  backlog  can start';
  expect(fitMessage(row, 30)).toBe(row);
});

test('a summary breaks its sentences and quotations, and keeps its rows and each command whole', () => {
  const row = '  66c6664  12s  1-2-export-the-invoices-as-a-table';
  const lines = [
    row,
    '  1-2-export is parked with a question at review',
    '    | Should the columns be parted by commas?',
    '    Next: storyloop answer 1-2-export "…"   (details: storyloop logs 1-2-export)',
  ];
  expect(fitSummary(lines.join('\n'), 46).split('\n')).toEqual([
    row,
    '  1-2-export is parked with a question at',
    '  review',
    '    | Should the columns be parted by commas?',
    '    Next: storyloop answer 1-2-export "…"',
    '          (details: storyloop logs 1-2-export)',
  ]);
  expect(fitSummary(lines[2], 30)).toBe('    | Should the columns be\n    | parted by commas?');
});
