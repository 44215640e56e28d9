import { expect, test } from 'vitest';
import { detect, lines, summary, workflow } from './project.ts';

const CI = '.github/workflows/ci.yml';
const scripts = {
  test: 'jest test/unit',
  'test:cov': 'jest test/unit --coverage',
  'test:api': 'jest test/api',
  style: 'stylelint src',
};
const app = {
  'package.json': { scripts, dependencies: { a: '1' } },
  'package-lock.json': '',
  'test/unit/a.test.js': '',
  'test/api/a.test.js': '',
};

test('adds the checks of CI that no script has, and nothing else of it', () => {
  const steps = [
    'npm ci',
    'npx tsc --noEmit\nnpm run style | tee log',
    'npm run test:cov && npm run test:api',
    'npm audit',
    'npx prettier --write .',
    'npx eslint . || true',
    { run: 'npx knip', 'continue-on-error': true },
    { run: 'npx oxlint', if: "github.event_name == 'schedule'" },
    'npx eslint $CHANGED',
    'npm publish',
  ];
  expect(summary({ ...app, [CI]: workflow(steps) })).toEqual({
    verify: ['lint npm run style', 'types npx tsc --noEmit', 'test npm test', 'test npm run test:api'],
  });
});

test.each([
  ['a tag', workflow(['npx tsc'], {}, { push: { tags: ['v*'] } })],
  ['a schedule', workflow(['npx tsc'], {}, { schedule: [] })],
  ['Windows', workflow(['npx tsc'], { 'runs-on': 'windows-latest' })],
  ['nothing that parses', 'on: [push\njobs:'],
])('takes nothing from a workflow for %s', (_name, text) => {
  expect(summary({ ...app, [CI]: text }).verify).toEqual(['test npm test']);
});

test.each([
  [
    'services',
    workflow(['npm run test:api'], { services: { db: {} } }),
    'CI runs it beside a database or another server',
  ],
  ['compose', workflow(['docker compose up -d', 'npm run test:api']), 'CI runs it beside a database or another server'],
  [
    'a secret',
    workflow([{ run: 'npm run test:api', env: { KEY: `$\{{ secrets.KEY }}` } }]),
    'CI gives it the secret KEY',
  ],
])('leaves out a suite that CI runs with %s', (_name, text, reason) => {
  expect(summary({ ...app, [CI]: text })).toEqual({
    verify: ['test npm test'],
    leftOut: [`npm run test:api (${reason})`],
    uncovered: ['test/api'],
  });
});

test("gives the tests CI's plain variables, and none of its addresses", () => {
  const env = { JWT_SECRET: 'for tests', DATABASE_URL: 'postgres://localhost/app', DB_HOST: 'db', CI: true };
  expect(summary({ ...app, [CI]: workflow([{ run: 'npm test', env }]) }).verify).toEqual([
    "test JWT_SECRET='for tests' npm test",
  ]);
});

test("CI's way of running a tool replaces the default, without what only CI needs", () => {
  const files = {
    'rs/Cargo.toml': '',
    'rs/src/lib.rs': '',
    'py/pyproject.toml': '',
    'py/uv.lock': 'name = "pytest"',
    'py/test_a.py': '',
    'pom.xml': '',
    'src/test/java/ATest.java': '',
    [CI]: workflow([
      { run: 'cargo fmt --check\ncargo build\ncargo test --no-default-features', 'working-directory': './rs/' },
      'cd py\nuv run ruff check .\npytest -m "not slow" \\\n  --cov=kite --junitxml out.xml',
      'mvn -B install',
    ]),
  };
  expect(summary(files).verify).toEqual([
    'format rs: cargo fmt --check',
    'lint py: uv run --frozen ruff check .',
    'test rs: cargo test --no-default-features',
    "test py: uv run --frozen pytest -m 'not slow'",
    'test mvn -B verify',
  ]);
});

test('a job for one test does not stand for the suite', () => {
  const files = { 'tests/test_a.py': '', 'tests/test_b.py': '', [CI]: workflow(['pytest tests/test_a.py']) };
  expect(summary(files)).toEqual({ verify: ['test python3 -m pytest'] });
});

test("reads GitLab's jobs", () => {
  const gitlab =
    '.node:\n  before_script: [npm ci --legacy-peer-deps]\ntypes:\n  extends: .node\n  script:\n    - npx tsc --noEmit\n';
  const { setup, verify } = detect({ ...app, '.gitlab-ci.yml': gitlab });
  expect(lines([...setup, ...verify])).toEqual(['npm ci --legacy-peer-deps', 'npx tsc --noEmit', 'npm test']);
});

test('installs as CI does, also from an action of its own', () => {
  const action = { runs: { steps: [{ run: 'npm ci --legacy-peer-deps' }] } };
  const files = {
    ...app,
    'yarn.lock': '',
    [CI]: workflow([{ uses: './.github/actions/setup' }]),
    '.github/actions/setup/action.yml': action,
  };
  expect(lines(detect(files).setup)).toEqual(['npm ci --legacy-peer-deps']);
});

test.each([
  [CI, 'on: push\njobs:\n\tci: {}\n', 3, 'Tabs'],
  [CI, '\non: push\njobs:\n  ci:\n    steps:\n      - run: echo a: b\n', 6, 'not valid YAML'],
  [CI, `on: ${'['.repeat(5000)}`, 1, 'nesting limit'],
  ['.gitlab-ci.yml', 'test:\n  script: *gone\n', undefined, 'gone'],
  ['.github/actions/lint/action.yml', 'runs:\n  steps: [\n', 3, 'not valid YAML'],
])('a file of CI that does not parse is named, and the other checks stay: %s %#', (file, text, line, reason) => {
  const { verify, unread } = detect({ ...app, [file]: text });
  expect(unread).toEqual([{ file, line, reason: expect.stringContaining(reason) }]);
  expect(verify).toEqual(detect(app).verify);
});

test("GitLab's own tags and repeated keys are no fault", () => {
  const text = '.a: &a {}\nlint:\n  <<: *a\n  <<: *a\n  rules: !reference [.a, rules]\n  script: npx tsc --noEmit\n';
  const { verify, unread } = detect({ ...app, '.gitlab-ci.yml': text });
  expect([lines(verify), unread]).toEqual([expect.arrayContaining(['npx tsc --noEmit']), []]);
});
