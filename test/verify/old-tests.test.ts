import { beforeAll, expect, test } from 'vitest';
import { installTools } from '../rig/tools.ts';
import { openChecked, textsOf } from './project.ts';

beforeAll(installTools);

test('with Vitest, a weakened test is run as it was, and a skipped one and a removed one are named', async () => {
  const tests = (...lines) => ({
    'sum.test.js': `import { test, expect } from 'vitest';\nimport { sum } from './sum.js';\n${lines.join('\n')}`,
  });
  const { task, baseline } = await openChecked({
    files: {
      'sum.js': 'export const sum = (a, b) => a + b;\n',
      ...tests(
        "test('adds', () => expect(sum(1, 2)).toBe(3));",
        "test('zero', () => expect(sum(0, 0)).toBe(0));",
        "test('old', () => {});",
      ),
    },
    config: { verify: ['vitest run'] },
  });
  await baseline();
  const story = await task('one', {
    'sum.js': 'export const sum = (a, b) => a - b;\n',
    ...tests("test('adds', () => expect(sum(1, 2)).toBeDefined());", "test.skip('zero', () => {});"),
  });

  expect(textsOf(await story.gate(), 'tests altered')).toEqual([
    expect.stringMatching(/^As they were before this change, the tests fail on its code: sum\.test\.js.*adds$/),
    expect.stringMatching(/^Tests that used to run are now skipped: sum\.test\.js.*zero$/),
    expect.stringMatching(/^Tests that used to run are gone, or have other names: sum\.test\.js.*old$/),
  ]);
});

test('with Jest, a test that new settings leave out is run all the same', async () => {
  const { task, baseline } = await openChecked({
    files: {
      'package.json': '{}',
      'one.js': 'module.exports = 1;',
      'a.test.js': "test('is one', () => expect(require('./one')).toBe(1));",
    },
    config: { verify: ['jest --passWithNoTests --cacheDirectory "$OUT/jest"'] },
  });
  await baseline();
  const story = await task('one', {
    'one.js': 'module.exports = 2;',
    'jest.config.js': "module.exports = { testPathIgnorePatterns: ['a.test'] };",
  });

  expect(textsOf(await story.gate(), 'tests altered')).toEqual([
    expect.stringMatching(/^As they were.*is one$/),
    expect.stringMatching(/are gone.*is one$/),
  ]);
});

test('a package.json with a byte order mark keeps its old test script when the old tests are run', async () => {
  const manifest = (test) => ({ 'package.json': `\ufeff${JSON.stringify({ scripts: { test } })}` });
  const { task, baseline } = await openChecked({ files: manifest('true'), config: { verify: ['npm test'] } });
  await baseline();
  const story = await task('one', manifest('true && true'));

  expect(textsOf(await story.gate(), 'tests altered')).toEqual(['The test command in package.json was changed.']);
});
