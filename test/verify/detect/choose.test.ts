import { expect, test } from 'vitest';
import { detect, summary } from './project.ts';

const withScripts = (scripts, more) => ({ 'package.json': { scripts }, 'src/a.test.ts': '', ...more });
const workspace = (scripts, members, more) => ({
  'package.json': { workspaces: ['p/*'], scripts },
  ...Object.fromEntries(
    Object.entries(members).map(([name, scripts]) => [`p/${name}/package.json`, { name, scripts }]),
  ),
  ...more,
});

test('runs every kind of check, the cheapest first, and no script that is none', () => {
  const scripts = {
    test: 'vitest',
    build: 'tsc -b && vite build',
    typecheck: 'tsc -b',
    lint: 'eslint .',
    'lint:fix': 'eslint . --fix',
    format: 'prettier --write .',
    'format:check': 'prettier --check .',
    check: 'npm run lint && npm run typecheck && npm test',
    'test:coverage': 'vitest --coverage',
    dev: 'vite',
    deploy: 'vercel',
  };
  expect(summary(withScripts(scripts))).toEqual({
    verify: [
      'format npm run format:check',
      'lint npm run lint',
      'types npm run typecheck',
      'build npm run build',
      'test npm test',
    ],
  });
});

test('a script with a hook and a nested call is one check', () => {
  const files = withScripts({ pretest: 'tsc', test: 'npm run unit -- --ci || exit 2', unit: 'jest' });
  expect(detect(files).verify).toEqual([{ dir: '.', run: 'npm test', kind: 'test' }]);
});

test('a script is of the kind of what it runs, whatever its name', () => {
  expect(summary({ 'package.json': { scripts: { test: 'tsc --noEmit', format: 'prettier -c .' } } })).toEqual({
    verify: ['format npm run format', 'types npm test'],
  });
});

test.each([
  [{ format: 'prettier -w .' }],
  [{ fmt: 'node scripts/tidy.js' }, { 'scripts/tidy.js': '' }],
  [{ lint: 'npm run lint:fix', 'lint:fix': 'mylint .' }],
  [{ build: 'next build && vercel --prod' }, {}, ["build npm exec -c 'next build'"]],
  [{ build: 'node b.js', postbuild: 'npm publish' }, {}, ["build npm exec -c 'node b.js'"]],
  [{ build: 'sh build.sh' }, { 'build.sh': 'tsc\nif [ -n "$CI" ]; then firebase deploy; fi' }],
  [{ build: 'prisma migrate deploy && next build' }],
  [{ build: 'tauri build' }],
  [{ lint: 'eslint --fix src' }, {}, ["lint npm exec -c 'eslint src'"]],
  [{ lint: 'biome check --write .' }, {}, ["lint npm exec -c 'biome check .'"]],
  [{ test: 'jest -u' }],
  [{ test: 'jest || true' }],
])('never runs %j as it is', (scripts, more = {}, verify = undefined) => {
  expect(summary(withScripts(scripts, more)).verify).toEqual(verify);
});

test.each([
  [
    'a browser',
    withScripts({ test: 'playwright test', 'test:unit': 'vitest' }, { 'e2e/a.spec.ts': '' }),
    { verify: ['test npm run test:unit'], leftOut: ['npm test (it needs a browser or a device)'], uncovered: ['e2e'] },
  ],
  [
    'half of a script',
    withScripts({ test: 'vitest run && cypress run' }),
    { verify: ["test npm exec -c 'vitest run'"], leftOut: ['npm test (it needs a browser or a device)'] },
  ],
  [
    'Karma',
    withScripts({ test: 'ng test' }, { 'angular.json': '"@angular/build:karma"' }),
    { leftOut: ['npm test (it needs a browser or a device)'], uncovered: ['.'] },
  ],
  [
    'nothing of Angular on Vitest',
    withScripts({ test: 'ng test' }, { 'angular.json': '"@angular/build:unit-test"' }),
    { verify: ["test npm exec -c 'ng test --watch=false'"] },
  ],
  [
    'an e2e member',
    workspace(
      { test: 'npm test -ws' },
      { a: { test: 'jest' }, e2e: { test: 'jest' } },
      { 'p/a/a.test.js': '', 'p/e2e/a.test.js': '' },
    ),
    { verify: ['test p/a: npm test'], leftOut: ['p/e2e: npm test (it needs a running app)'], uncovered: ['p/e2e'] },
  ],
  [
    'a member with no test file',
    workspace(
      { test: 'turbo run test' },
      { a: { test: 'vitest' }, b: { test: 'vitest' } },
      { 'p/a/a.test.js': '', 'p/b/test/helpers.js': '' },
    ),
    { verify: ['test p/a: npm test'], leftOut: ['p/b: npm test (there is no test file for it)'] },
  ],
  [
    'a script that does not exist',
    workspace({ test: 'npm test -w a && npm test -w b' }, { a: { test: 'jest' }, b: {} }, { 'p/a/a.test.js': '' }),
    { verify: ['test npm test -w a'], leftOut: ['npm test -w b (there is no script `test`)'] },
  ],
  [
    'a file that does not exist',
    { 'package.json': { scripts: { test: 'bash scripts/test.sh' } } },
    { leftOut: ['npm test (scripts/test.sh does not exist)'] },
  ],
  [
    "a suite that the root's runner finds",
    workspace({ test: 'vitest' }, { a: { test: 'vitest run' } }, { 'p/a/a.test.js': '' }),
    { verify: ['test npm test'], leftOut: ["p/a: npm test (`npm test` in the project's folder runs the same tests)"] },
  ],
  [
    'no member that the root forgets',
    workspace(
      { test: 'npm test -w a' },
      { a: { test: 'jest' }, b: { test: 'jest' } },
      { 'p/a/a.test.js': '', 'p/b/a.test.js': '' },
    ),
    { verify: ['test npm test', 'test p/b: npm test'] },
  ],
  [
    'a migration',
    {
      Makefile: 'test: db\n\tgo test ./...\ndb:\n\tpsql -f a.sql\ntest-unit:\n\tgo test -short ./...',
      'go.mod': '',
      'a_test.go': '',
    },
    { verify: ['test make test-unit'], leftOut: ['make test (it needs a database)'] },
  ],
  [
    'the bare tool behind a migration',
    { Makefile: 'test:\n\talembic upgrade head\n\tpytest', 'tests/test_a.py': '' },
    { leftOut: ['make test (it needs a database)'], uncovered: ['.'] },
  ],
  [
    "pip in the user's Python",
    { Makefile: 'test:\n\tpip install -e .\n\tpytest', 'tests/test_a.py': '' },
    { verify: ['test python3 -m pytest'], leftOut: ['make test (it installs packages on every run)'] },
  ],
  [
    "pytest's e2e folder",
    { 'pytest.ini': '', 'tests/unit/test_a.py': '', 'tests/e2e/test_b.py': '' },
    {
      verify: ['test python3 -m pytest --ignore=tests/e2e'],
      leftOut: ['pytest tests/e2e (it needs a running app)'],
      uncovered: ['tests/e2e'],
    },
  ],
  [
    'a patched crate',
    {
      'Cargo.toml': '[patch.crates-io]\nx = { path = "x" }',
      'src/lib.rs': '',
      'x/Cargo.toml': '',
      'x/Cargo.lock': '',
      'x/tests/a.rs': '',
    },
    { verify: ['test cargo test'], leftOut: ["x: cargo test (it is for a patched copy of someone else's code)"] },
  ],
])('leaves out %s', (_name, files, expected) => {
  expect(summary(files)).toEqual(expected);
});

test('Nx runs the targets that its projects have', () => {
  const files = {
    'package.json': {},
    'nx.json': { plugins: ['@nx/eslint/plugin'] },
    'apps/web/project.json': { targets: { test: { executor: '@nx/jest:jest' } } },
    'apps/web/eslint.config.mjs': '',
    'apps/web/a.spec.ts': '',
  };
  expect(summary(files)).toEqual({
    verify: ['lint npx nx run-many -t lint --skip-nx-cache', 'test npx nx run-many -t test --skip-nx-cache'],
  });
  const karma = {
    'apps/old/project.json': { targets: { test: { executor: '@angular/build:karma' } } },
    'apps/old/a.spec.ts': '',
  };
  expect(summary({ ...files, ...karma })).toMatchObject({
    verify: [expect.anything(), 'test npx nx run web:test --skip-nx-cache'],
    uncovered: ['apps/old'],
  });
});

test('names the folders whose tests no command runs, with one of their files', () => {
  const files = {
    'package.json': { scripts: { test: 'node --test test/unit' } },
    'test/unit/a.test.js': '',
    'test/helpers/db.js': '',
    'test/slow/b.test.js': '',
    'services/api/Gemfile': '',
    'services/api/spec/a_spec.rb': '',
  };
  expect(detect(files).uncovered).toEqual([
    { dir: 'services/api', example: 'services/api/spec/a_spec.rb' },
    { dir: 'test/slow', example: 'test/slow/b.test.js' },
  ]);
});
