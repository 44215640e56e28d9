import fc from 'fast-check';
import { expect, test } from 'vitest';
import { UserError } from '../../src/problem.ts';
import { readYaml } from '../../src/text/yaml.ts';

test('gives the line of a path, or of the nearest part that exists', () => {
  const yaml = readYaml('a: 1\rb:\r\n  - x\n  - c: 2\n', 'f', { firstLine: 10 });
  expect([['a'], ['b', 1, 'c'], ['b', 7]].map((path) => yaml.lineOf(path))).toEqual([10, 13, 11]);
});

test('keeps the spelling of numbers under text keys only', () => {
  const { value } = readYaml('a: [2.10, true]\nb: 2.10', 'f', { textKeys: ['a'] });
  expect(value).toEqual({ a: ['2.10', 'true'], b: 2.1 });
});

const laughs = Array.from({ length: 9 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`).join('\n');

test.each([
  ['a: 1\na: 2', 'f:2: The key "a" is given twice'],
  ['a:\n\tb: 1', 'Indent with spaces'],
  ['a: {{ x }}', 'in quotes'],
  ['a: ! grep x', 'drops the "!"'],
  ['a: *.env', 'names no anchor'],
  ['a: &x [*x]', 'refers to itself'],
  ['a: 1\n---\nb: 2', 'several YAML documents'],
  [`${'['.repeat(65)}${']'.repeat(65)}`, 'nesting limit'],
  [`${'['.repeat(20_000)}${']'.repeat(20_000)}`, 'nesting limit'],
  [`a0: &a0 [x]\n${laughs}`, 'alias limit'],
  [`a: &a x\nb: [${'*a,'.repeat(101)}]`, 'alias limit'],
])('refuses bad document %#', (text, message) => {
  expect(() => readYaml(text, 'f')).toThrow(message);
});

test('any text is read or refused with a UserError', () => {
  const piece = fc.constantFrom(
    'a',
    ': ',
    '\n',
    '  ',
    '- ',
    '[',
    ']',
    '{',
    '}',
    '&a ',
    '*a ',
    '<<: ',
    '"',
    '? ',
    '!',
    '|',
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 14 }), (pieces) => {
      try {
        expect(readYaml(pieces.join(''), 'f').lineOf(['a'])).toBeGreaterThan(0);
      } catch (error) {
        expect(error).toBeInstanceOf(UserError);
      }
    }),
    { numRuns: 1000 },
  );
});
