import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createResolver } from '../../src/bmad/dependencies-resolve.ts';
import { parseEpics } from '../../src/bmad/epics.ts';
import { joinSections } from '../../src/bmad/epics-join.ts';
import { fixture } from '../plan/project.ts';

const NUMBERS = ['1.1', '1.2', '1.0', '1.3', '1.10', '2.1', '2.2a', '2.2b', '3.1', '3.2', '3.3'];

function declared(text, numbers) {
  const stories = numbers.map((number) => ({ key: `${number.replace('.', '-')}-x`, number, epic: number[0] }));
  const { sections } = parseEpics('epics.md', text);
  const resolver = createResolver(stories, { sections, sectionOf: joinSections(stories, sections) });
  return Object.fromEntries(
    stories.map((story) => {
      const found = resolver.fromEpics(story);
      return [
        story.number,
        found ? [...found.keys.map((key) => key.slice(0, -2).replace('-', '.')), ...found.unknown] : null,
      ];
    }),
  );
}
const read = (body) => declared(`### Story 3.2: X\n${body}`, NUMBERS)['3.2']?.join(' ') ?? null;

test('reads the sample of common forms', () => {
  const expected = JSON.parse(fixture('22-epics-dependencies.expected.json'));
  expect(declared(fixture('22-epics-dependencies.md'), Object.keys(expected))).toEqual(expected);
});

test.each([
  ['Story 1.1, 1.10 and 3.3', '1.1 1.10 3.3'],
  ['Stories 1.1–1.3', '1.1 1.2 1.3'],
  ['Story 1.2 through Story 1.10', '1.2 1.3 1.10'],
  ['1.1-3', '1.1 1.2 1.3'],
  ['1.3..2.1', '1.3 1.10 2.1'],
  ['`1-1-x`, 1-2', '1.1 1.2'],
  ['[Story 1.1](#story-11), [1.2, 1.3] [see 2.1]', '1.1 1.2 1.3'],
  ['Story 2.2', '2.2a 2.2b'],
  ['Epics 1-2 complete', '1.0 1.1 1.2 1.3 1.10 2.1 2.2a 2.2b'],
  ['Epic 2, Story 1.1', '2.1 2.2a 2.2b 1.1'],
  ['Epic 2 Story 2.1', '2.1'],
  ['Epic 3', '3.1'],
  ['The previous story', '3.1'],
  ['All previous stories in this epic', '3.1'],
  ['Previous epic', '2.1 2.2a 2.2b'],
  ['Story 1.1 (after (1.2) and 1.3), Node 20.11', '1.1'],
  ['Story 1.1 and the form of 1.2', '1.1 1.2'],
  ['Story 1.1. Independent of Epic 2. Story 3.3 builds on this.', '1.1'],
  ['Story 1.1,\nStory 1.2', '1.1 1.2'],
  ['\n\n- Story 1.1\n- Existing Redis\n- 1.2\n\n**Notes:**\n- 1.3', '1.1 1.2'],
  ['None, except Story 1.1', '1.1'],
  ['Story 9.9, Epic 7', 'story 9.9 epic 7'],
  ['None — parallel with 1.1', ''],
  ['N/A', ''],
  ['None in this epic', null],
  ['A working login', null],
  ['Python 3.1 on a read-only disk', null],
  ['Must complete before Story 3.3', null],
  ['[Dependencies on previous stories, if any]', null],
  ['', null],
])('%j reads as %j', (value, expected) => {
  expect(read(`**Prerequisites:** ${value}`)).toBe(expected);
});

test.each([
  ['- **DEPENDS ON**: 1.1\n- **Blocks:** 3.3', '1.1'],
  ['_Dependencies:_\u00a01.1', '1.1'],
  ['#### Prerequisites\n\n1. Story 1.1\n2. Story 1.2', '1.1 1.2'],
  ['**Size:** M | **Depends on:** 1.1 | **Points:** 1.2', '1.1'],
  ['**Depends\u00a0on:** 1.1', '1.1'],
  ['External dependencies: None', null],
  ['外部依赖：无', null],
  ['**Prerequisite for:** Story 3.3', null],
  ['Prerequisites: the login\nDependencies: None', null],
])('the label in %j gives %j', (body, expected) => {
  expect(read(body)).toBe(expected);
});

test('a list is read whatever its separators and notes', () => {
  const item = fc.tuple(
    fc.constantFrom('', 'Story '),
    fc.constantFrom('', ' (see 3.3)', ' [v 2.1]'),
    fc.constantFrom(', ', ' and ', '; ', ' + ', '\n- '),
  );
  fc.assert(
    fc.property(
      fc.shuffledSubarray(NUMBERS.slice(0, 9), { minLength: 1 }),
      fc.array(item, { minLength: 9 }),
      (numbers, styles) => {
        const text = numbers.map((number, at) => `${styles[at][0]}${number}${styles[at][1]}${styles[at][2]}`).join('');
        expect(read(`Depends on: ${text}`)).toBe(numbers.join(' '));
      },
    ),
  );
});

test('no text without a word for "None" makes a story independent', () => {
  const word = fc.constantFrom(
    'Story',
    'Epic',
    '3',
    '3.2',
    '1.1',
    '9.9',
    '-',
    '..',
    '(',
    ')',
    'all previous',
    'not',
    'to',
    '\n-',
    ';',
  );
  fc.assert(
    fc.property(fc.array(fc.oneof(word, fc.string())), (words) => {
      fc.pre(!/no|n\/a/i.test(words.filter((each) => each !== 'not').join(' ')));
      expect(read(`Depends on: ${words.join(' ')}`)).not.toBe('');
    }),
    { numRuns: 1000 },
  );
});
