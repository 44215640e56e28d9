import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { adapterFor } from '../../src/agents/adapters.ts';
import { lastJson } from '../../src/agents/last-json.ts';
import { exited, feed, scratch, settingsFor } from './rig.ts';

test('a command finishes by its exit code, and its lines are shown as text', () => {
  const reader = feed('command', ['  one', '\u001b[31mtwo', ''], { tmp: scratch() });
  expect(reader.shown).toEqual(['  one', 'two', '']);
  expect(reader.report(exited(0))).toMatchObject({ ending: { kind: 'finished' }, text: 'one\ntwo', activity: 'two' });
  expect(reader.report(exited(3, 'no\n')).ending).toEqual({ kind: 'crashed', reason: 'It exited with code 3: no' });
});

test.each([
  ['{"from":"file"}', { from: 'file' }],
  ['\uFEFF{\r\n"from":"file"}\r\n', { from: 'file' }],
  ['```json\n{"from":"file"}\n```', { from: 'file' }],
  ['{"from":', undefined],
])('output.json holding %j beats what was printed', (content, output) => {
  const tmp = scratch();
  writeFileSync(join(tmp, 'output.json'), content);
  expect(feed('command', ['{"from":"stdout"}'], { tmp }).report(exited(0)).output).toEqual(output);
});

test('only the end of a flood is kept', () => {
  const { text, output } = feed('command', [...Array(5000).fill('{['.repeat(500)), 'Result:', '{"a":1}'], {
    tmp: scratch(),
  }).report(exited(0));
  expect(text.length).toBeLessThanOrEqual(64 * 1024);
  expect(output).toEqual({ a: 1 });
});

test.each([
  ['{"a":1}\n{"a":2}\nbye', { a: 2 }],
  ['The result is {"a":"}"}. See [1]', { a: '}' }],
  ['Well,\n```json\n[1]\n```\n[2] done', [1]],
  ['working\n42', 42],
  ['{"a":{"b":1},"c":', undefined],
  ['{"a":{"b":1}, oops}', undefined],
  ['', undefined],
])('the last JSON value of %j', (output, value) => {
  expect(lastJson(output)).toEqual(value);
});

test('any object is found between lines of prose', () => {
  fc.assert(
    fc.property(
      fc.string(),
      fc.dictionary(fc.string(), fc.jsonValue()),
      fc.nat(2),
      fc.lorem(),
      (before, value, indent, after) => {
        const json = JSON.stringify(value, null, indent);
        expect(lastJson(`${before}.\n${json}\n${after}`)).toEqual(JSON.parse(json));
      },
    ),
  );
});

test('placeholders are filled once, and an option with no value is left out', () => {
  const settings = settingsFor('command', { command: ['cli', '--yes', '-m', '{model}', '--effort={effort}', 'run'] });
  const launch = (choice) => adapterFor(settings).launch({ settings, place: { tmp: '/t' }, env: {}, ...choice });
  expect(launch({ model: '$& {effort}', effort: 'high' })).toMatchObject({
    argv: ['cli', '--yes', '-m', '$& {effort}', '--effort=high', 'run'],
    env: { STORYLOOP_MODEL: '$& {effort}', STORYLOOP_EFFORT: 'high' },
  });
  expect(launch({}).argv).toEqual(['cli', '--yes', 'run']);
});

test('the last message is the end of the output, however that is cut into lines', () => {
  const lines = fc.array(fc.tuple(fc.constantFrom('a', 'b c', ''), fc.nat(40_000)), { maxLength: 60, size: 'max' });
  fc.assert(
    fc.property(lines, (shapes) => {
      const printed = shapes.map(([word, times]) => word.repeat(times));
      const { text } = feed('command', printed, { tmp: '/nowhere' }).report(exited(0));
      expect(text === `${printed.join('\n')}\n`.slice(-65_536).trim()).toBe(true);
    }),
    { numRuns: 20 },
  );
});
