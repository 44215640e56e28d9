import fc from 'fast-check';
import { expect, test } from 'vitest';
import { holds, render } from '../../src/loop/render.ts';

test('a value comes out as it went in, even if it is Liquid', () => {
  const text = fc
    .array(fc.oneof(fc.string(), fc.constantFrom('{{ a }}', '{% if', '<&>')))
    .map((parts) => parts.join(''));
  fc.assert(fc.property(text, (a) => render('{{ a }}', { a }) === a));
});

test('lists and mappings print as JSON', () => {
  expect(render('{{ a }} {{ b }} {{ b | join: "+" }}{{ c }}', { a: { x: 1 }, b: [1, 2], c: null })).toBe(
    '{"x":1} [1,2] 1+2',
  );
});

test('an absent value is an error, except in a condition or with a default', () => {
  expect(() => render('{{ a.b }}', { a: {} })).toThrow('a.b');
  expect(render('{{ a.b | default: "x" }}{% if a.b.c %}y{% endif %}', { a: {} })).toBe('x');
});

test('empty text is false', () => {
  expect(['', 'x'].map((failure) => holds('failure', { failure }))).toEqual([false, true]);
  expect(holds('a contains "x" and b > 1', { a: ['x'], b: 2 })).toBe(true);
});

test.each([
  '{% for i in (1..1000000000) %}x{% endfor %}',
  '{% assign s = "x" %}{% for i in (1..60) %}{% assign s = s | append: s %}{% endfor %}',
  '{% capture s %}x{% endcapture %}{% for i in (1..60) %}{% capture s %}{{ s }}{{ s }}{% endcapture %}{% endfor %}',
])('work past the limit is refused: %s', (template) => {
  expect(() => render(template, {})).toThrow('template work limit');
});
