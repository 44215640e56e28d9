import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseEpics } from '../../src/bmad/epics.ts';
import { joinSections } from '../../src/bmad/epics-join.ts';
import { epics, fixture } from '../plan/project.ts';

const sectionsOf = (text) => parseEpics('epics.md', text).sections;

test('reads headings at any level, bold, and with any separator', () => {
  const { sections, epicTitles } = parseEpics('epics.md', fixture('21-epics-headings.md'));
  expect([...epicTitles]).toEqual([['1', 'Catalogue']]);
  expect(sections.map(({ id, title, removed }) => [id, title, removed])).toEqual([
    ['1.1', 'Lister les cerfs-volants', false],
    ['1.2', '购物篮', false],
    ['1.3a', 'Pay by card', false],
    ['1.4', 'Coupons', false],
    ['1.5', '[REMOVED]', true],
  ]);
});

test('a section keeps its subheadings, code and mentions, and ends at the next heading of its level', () => {
  const own =
    '## Story 1.1: A\n### AC-1 works\n```\n## Story 9.9: B\n```\n<!--\n## Story 9.8: C\n-->\n**Story 1.2: B**';
  const sections = sectionsOf(`${own}\n\n---\n## Notes\nDepends on: 1.2\n## Story 1.2: B`);
  expect(sections.map(({ id }) => id)).toEqual(['1.1', '1.2']);
  expect(sections[0]).toMatchObject({ text: own, line: 1, endLine: 9, declaration: undefined });
});

test('any text gives ordered sections that are slices of it, whatever its line endings', () => {
  const piece = fc.constantFrom(
    '## ',
    '**',
    'Story ',
    'Epic ',
    '1',
    '1.2',
    '-',
    ': ',
    '\n',
    '\n',
    '```',
    '(',
    ')',
    '[',
    'Depends on: ',
    'None',
    '- ',
    '<!--',
    '-->',
    '\n### Story 1.1: A\n',
  );
  fc.assert(
    fc.property(
      fc.array(fc.oneof({ arbitrary: piece, weight: 9 }, fc.string({ unit: 'grapheme' })), { size: 'large' }),
      (pieces) => {
        const text = pieces.join('');
        const sections = sectionsOf(text);
        for (const [index, { line, endLine, text: own }] of sections.entries()) {
          expect(line).toBeGreaterThan(sections[index - 1]?.endLine ?? 0);
          expect(own).toBe(
            text
              .split('\n')
              .slice(line - 1, endLine)
              .join('\n'),
          );
        }
        expect(sectionsOf(text.replaceAll('\n', '\r\n'))).toEqual(sections);
      },
    ),
  );
});

test.each(['(', '[1', ' ', '1.', '1-', '*', '_', 'all the ', 'Epic 1 ', '. ', ' | ', '\n- a'])(
  'a megabyte of %j does not hang',
  (piece) => {
    const flood = piece.repeat(1e6 / piece.length);
    expect(sectionsOf(`## Story 1.1 ${flood}x\nDepends on: ${flood}x\n**${flood}`)).toHaveLength(1);
  },
);

describe('joining to the board', () => {
  const join = (keys, files) => {
    const sections = Object.entries(files).flatMap(
      ([file, names]) => parseEpics(file, epics(Object.fromEntries(names.map((name) => [name, ''])))).sections,
    );
    const joined = joinSections(
      keys.map((key) => ({ key })),
      sections,
    );
    return keys.map((key) => joined.has(key) && `${joined.get(key).file} ${joined.get(key).id}`);
  };

  test('goes by number where titles say nothing', () => {
    expect(join(['1-1-a', '1-2-add-basket', '1-10-x'], { e: ['1.1 购物篮', '1.2 Second thing', '1.10 Y'] })).toEqual([
      'e 1.1',
      'e 1.2',
      'e 1.10',
    ]);
  });

  test('tells a number in the slug from a sub-story', () => {
    const keys = ['2-1-30-day-returns', '2-5-1-refund-rounding', '2-5-refunds'];
    expect(join(keys, { e: ['2.1 30-day returns', '2.5 Refunds'] })).toEqual(['e 2.1', false, 'e 2.5']);
  });

  test('keeps products that reuse numbers and titles apart', () => {
    const keys = ['web-1-1-setup', 'web-1-2-home-page', 'app-1-1-setup', 'app-1-2-push-alerts', 'cli-1-1-setup'];
    const files = { a: ['1.1 Setup', '1.2 Push alerts'], b: ['1.1 Setup', '1.2 Home page'] };
    expect(join(keys, files)).toEqual(['b 1.1', 'b 1.2', 'a 1.1', 'a 1.2', false]);
  });

  test('follows stories that the board renumbered', () => {
    const keys = ['8-1-new-engine', '8-2-camera-capture', '8-3-tray-icon'];
    expect(join(keys, { e: ['8.1 Camera capture (done)', '8.2 Tray icon'] })).toEqual([false, 'e 8.1', 'e 8.2']);
  });

  test("takes nothing from another sprint's file, nor from rival files", () => {
    const keys = ['1-1-list-kites', '2-1-draw-workflow', '2-2-sell-workflow', '2-3-ship-workflow'];
    const old = ['2.1 Audit workflow', '2.2 Survey workflow', '2.3 Hiring workflow'];
    expect(join(keys, { e: ['1.1 List kites'], old })).toEqual(['e 1.1', false, false, false]);
    expect(join(['1-1-x'], { a: ['1.1 One'], b: ['1.1 Two'] })).toEqual([false]);
  });

  test('reads headings that spell out a name', () => {
    const sections = sectionsOf('### `STORY-FETCH` gets it\n### WIND-002: Gusts\n### Story se1-1: Ruby');
    const joined = joinSections(
      ['story-fetch', 'WIND-002', 'se1-1-parser'].map((key) => ({ key })),
      sections,
    );
    expect(Object.fromEntries([...joined].map(([key, { line }]) => [key, line]))).toEqual({
      'story-fetch': 1,
      'WIND-002': 2,
      'se1-1-parser': 3,
    });
  });
});

test('a bold label starts a story in an epic that has no story headings, and is a mention in one that has', () => {
  const text =
    '## Epic 1: A\n### Story 1.1: B\n**Story 1.2:** comes later\n## Epic 2: C\n**Story 2.1:** Export\n- As CSV';
  expect(sectionsOf(text).map(({ id, title }) => `${id} ${title}`)).toEqual(['1.1 B', '2.1 Export']);
});
