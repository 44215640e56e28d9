import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shellWord } from '../../../src/text/plain.ts';
import { failedOnlyByTests } from '../../../src/verify/reporters/completeness.ts';
import { parseShellLine } from '../../../src/verify/reporters/shell-line.ts';
import { stepsOf } from '../../../src/verify/reporters/steps.ts';
import { project } from './project.ts';

const TESTS = {
  'bad.test.js': "require('node:test')('bad', () => { throw new Error('no'); });",
  'good.test.js': "require('node:test')('good', () => {});",
};
const BAD = 'node --test bad.test.js';
const GOOD = 'node --test good.test.js';
const scripts = (entries, more = {}) => ({ 'package.json': { scripts: entries, ...more } });

test.each([
  [true, `true && ${GOOD} && ${BAD}`, {}],
  [false, `${BAD} && ${GOOD}`, {}],
  [false, `${GOOD} && false`, {}],
  [false, 'npm test', scripts({ test: BAD, posttest: 'true' })],
  [true, 'make test', { Makefile: `RUN = node --test\ntest: build\n\t@$(RUN) *.test.js\nbuild:\n\ttrue\n` }],
  [false, `node all.js && ${BAD}`, { 'all.js': "require('child_process').execSync('node --test')" }],
])('complete is %s for %s', async (complete, line, files) => {
  const { results } = await project({ ...TESTS, ...files }).run(line);
  expect(results.complete).toBe(complete);
});

test('joins the results of a workspace, in which every member must fail by its tests alone', async () => {
  const { run, write } = project({
    ...scripts({}, { workspaces: ['packages/*'] }),
    'packages/a/package.json': { name: 'a', scripts: { test: 'node --test' } },
    'packages/a/bad.test.js': TESTS['bad.test.js'],
    'packages/b/package.json': { name: 'b', scripts: { test: 'node --test' } },
    'packages/b/good.test.js': TESTS['good.test.js'],
  });
  expect((await run('npm test --workspaces')).results).toEqual({
    passed: ['packages/b/good.test.js > good'],
    failed: ['packages/a/bad.test.js > bad'],
    skipped: [],
    complete: true,
  });
  write({ 'packages/b/package.json': { name: 'b', scripts: { test: 'node --test && false' } } });
  expect((await run('npm test --workspaces')).results.complete).toBe(false);
});

const MEMBERS = {
  'pnpm-workspace.yaml': 'packages: [apps/*]',
  'apps/a/package.json': { name: 'a', scripts: { test: 'jest' } },
  'apps/b/package.json': { name: 'b', scripts: { test: 'mocha' } },
  'apps/c/package.json': { name: 'c', scripts: { test: 'echo "no tests"' } },
};

// Each runner that reported is written `folder: words`, and all of them had failures.
test.each([
  [true, 'tsc; eslint . && CI=1 npx -y jest --ci 2>&1', ['.: jest --ci']],
  [true, 'jest; mocha', ['.: jest', '.: mocha']],
  [false, 'jest; eslint .', ['.: jest']],
  [false, 'jest && ./more.py; mocha', ['.: jest', '.: mocha']],
  [false, 'jest && jest', ['.: jest']],
  [false, 'jest | tee log', ['.: jest']],
  [false, 'for n in 1 2; do\njest\ndone', ['.: jest']],
  [false, 'trap "eslint ." EXIT; jest', ['.: jest']],
  [false, 'npx concurrently eslint jest', ['.: jest']],
  [false, 'node scripts/jest.js', ['.: jest']],
  [true, '(cd web && cross-env A="b c" vitest run)', ['web: vitest run']],
  [true, 'node --experimental-vm-modules node_modules/jest/bin/jest.js', ['.: jest']],
  [true, 'uv run --group dev python -m pytest -q', ['.: pytest -q']],
  [true, 'go test $(go list ./... | grep -v e2e)', ['.: go test a b']],
  [true, 'nyc --reporter text mocha', ['.: mocha']],
  [false, 'nyc mocha', ['.: mocha'], { '.nycrc': { 'check-coverage': true } }],
  [false, 'c8 --100 mocha', ['.: mocha']],
  [true, 'pnpm run unit --ci', ['.: jest --ci'], scripts({ preunit: 'tsc', unit: 'yarn jest' })],
  [false, 'npm test', ['.: jest'], scripts({ test: 'npm test' })],
  [true, 'run-s lint test:*', ['.: jest'], scripts({ lint: 'eslint .', 'test:unit': 'jest' })],
  [false, 'run-p lint test:*', ['.: jest'], scripts({ lint: 'eslint .', 'test:unit': 'jest' })],
  [true, 'pnpm -r test', ['apps/b: mocha', 'apps/a: jest'], MEMBERS],
  [false, 'pnpm -r test', ['apps/a: jest'], MEMBERS],
  [false, 'npm test -ws', ['apps/b: mocha', 'apps/a: jest'], { ...MEMBERS, 'apps/c/package.json': {} }],
  [true, 'pnpm --filter a test', ['apps/a: jest'], MEMBERS],
  [true, 'make test', ['.: pytest'], { Makefile: 'test: lint unit\nlint:\n\truff .\nunit: ## Tests\n\tpytest\n' }],
  [false, 'make test', ['.: pytest'], { Makefile: 'test: unit lint\nlint:\n\truff .\nunit:\n\tpytest\n' }],
  [false, 'make test', ['.: pytest'], { Makefile: 'MAKEFLAGS += -j4\ntest: a b\na:\n\truff .\nb:\n\tpytest\n' }],
  [
    true,
    'make test',
    ['.: pytest -q -v /a/t'],
    { Makefile: 'F = -q\nF := $(F) -v\ntest:\n\tpytest $(F) $(CURDIR)/t\n' },
  ],
  [false, 'make test', ['.: pytest'], { Makefile: 'include tools.mk\ntest:\n\t$(WRAPPER) pytest\n' }],
  [false, 'make -k test', ['.: pytest'], { Makefile: 'test: a b\na:\n\truff .\nb:\n\tpytest\n' }],
  [true, 'bin/test', ['.: pytest'], { 'bin/test': '#!/bin/sh\ncd "$(dirname "$0")/.."\n# All\nexec pytest "$@"\n' }],
  [false, 'bin/test', ['.: pytest'], { 'bin/test': '#!/bin/sh\nset -e\npytest\nmypy .\n' }],
])('failed tests as the only cause is %s for %s', (expected, line, runners, files = {}) => {
  const { cwd } = project(files);
  const reports = runners.map((runner) => {
    const [dir, program, ...args] = runner.split(/:? /);
    return { dir: dir === '.' ? cwd : `${cwd}/${dir}`, program, args, tests: [{ status: 'failed' }], complete: true };
  });
  expect(failedOnlyByTests(stepsOf(line, cwd, {}), reports)).toBe(expected);
});

test('reads back any quoted words', () => {
  const word = fc.string({ unit: fc.constantFrom(...'a \n\'"\\$`()&|;#<>') });
  fc.assert(
    fc.property(fc.array(word, { minLength: 1 }), (words) => {
      expect(parseShellLine(words.map(shellWord).join(' '))).toEqual([{ words, operator: ';' }]);
    }),
  );
});
