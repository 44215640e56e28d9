import { expect, test } from 'vitest';
import { BOARD, boardOf, IMPL, projectWith } from './project.ts';

test.each([
  ['1', 'Epic-1-retro-2026-02-01.md'],
  ['10', 'retros/epic-10-retrospective.md'],
  ['web-1', 'web-epic-1-retro-2026-03-01.md'],
  ['2', undefined],
])('the retrospective of epic %s is its own latest', (epic, wanted) => {
  const names = [
    'epic-1-retro-2026-01-01.md',
    'Epic-1-retro-2026-02-01.md',
    'retros/epic-10-retrospective.md',
    'web-epic-1-retro-2026-03-01.md',
    'epic-2-5-retro-x.md',
  ];
  const files = Object.fromEntries(names.map((name) => [`${IMPL}/${name}`, '']));
  const { dir, tracker } = projectWith({ [BOARD]: boardOf('1-1-a: done'), ...files });
  expect(tracker.retrospectiveFile(dir, epic)).toBe(wanted && `${IMPL}/${wanted}`);
});
