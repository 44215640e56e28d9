import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isManifest, testCommandText } from '../../../src/verify/detect/detect.ts';
import { isTestFile } from '../../../src/verify/detect/test-files.ts';
import { detect, lines } from './project.ts';

const app = { scripts: { test: 'node check.js' }, dependencies: { a: '1' } };

test.each([
  ['npm', { 'package.json': app, 'package-lock.json': '' }, ['npm ci'], ['npm test']],
  [
    'npm with no lockfile',
    { 'package.json': `\uFEFF${JSON.stringify(app)}\r\n` },
    ['npm install --no-package-lock'],
    ['npm test'],
  ],
  ['nothing to install', { 'package.json': { scripts: app.scripts }, 'package-lock.json': '' }, [], ['npm test']],
  ['a broken manifest fails its tests', { 'package.json': '{"scripts":' }, [], ['npm test']],
  ['old yarn', { 'package.json': app, 'yarn.lock': '' }, ['yarn install --frozen-lockfile'], ['yarn test']],
  ['new yarn', { 'package.json': app, 'yarn.lock': '#\n__metadata:\n' }, ['yarn install --immutable'], ['yarn test']],
  ['bun', { 'package.json': app, 'bun.lock': '' }, ['bun install --frozen-lockfile'], ['bun run test']],
  ['no tests yet', { 'package.json': { scripts: { test: 'vitest' } }, 'src/test/setup.ts': '' }, [], []],
  [
    'a broken pnpm workspace fails its setup',
    { 'package.json': {}, 'pnpm-workspace.yaml': 'packages: [' },
    ['pnpm install --no-lockfile'],
    [],
  ],
  [
    'a workspace, by its root',
    { 'package.json': { scripts: { test: 'npm test -ws' }, workspaces: ['./p/*/'] }, 'p/a/package.json': app },
    ['npm install --no-package-lock'],
    ['npm test'],
  ],
  [
    'a workspace, by its members',
    {
      'package.json': {},
      'pnpm-lock.yaml': '',
      'pnpm-workspace.yaml': 'packages: [p/*, "!p/b"]',
      'p/a/package.json': app,
      'p/b/package.json': app,
    },
    ['pnpm install --frozen-lockfile', 'p/b: npm install --no-package-lock'],
    ['p/a: pnpm test', 'p/b: npm test'],
  ],
  [
    'not projects',
    Object.fromEntries(
      ['test/fixtures/a', 'examples/a', '_bmad/a', '.claude/a', 'vendor/a'].map((dir) => [`${dir}/package.json`, app]),
    ),
    [],
    [],
  ],
  [
    'uv',
    { 'api/pyproject.toml': '', 'api/uv.lock': 'name = "pytest"', 'api/tests/test_a.py': '' },
    ['api: uv sync --frozen'],
    ['api: uv run --frozen pytest'],
  ],
  [
    'pytest',
    { 'setup.py': '', 'src/a.py': '', 'test_a.py': '', 'b/setup.py': '', 'b/test_b.py': '' },
    [],
    ['PYTHONPATH="src:$PYTHONPATH" python3 -m pytest --ignore=b', 'b: python3 -m pytest'],
  ],
  ['python with no tests', { 'pyproject.toml': '', 'tests/conftest.py': '' }, [], []],
  [
    'go',
    { 'go.mod': '', 'go.sum': '', 'a.go': '', 'b/go.mod': '', 'b/b_test.go': '' },
    ['go mod download'],
    ['go build -o /dev/null ./...', 'b: go test ./...'],
  ],
  [
    'cargo',
    { 'Cargo.toml': '[workspace]', 'Cargo.lock': 'source = "x"', 'a/Cargo.toml': '', 'a/src/lib.rs': '' },
    ['cargo fetch --locked'],
    ['cargo test --workspace'],
  ],
  [
    'dotnet',
    { 'My App.sln': 'Project = "T", "t\\T.csproj"', 't/T.csproj': 'Microsoft.NET.Test.Sdk' },
    ["dotnet restore 'My App.sln'"],
    ["dotnet test 'My App.sln'"],
  ],
  [
    'make, and what it does not run',
    {
      Makefile: 'test: web\r\n\tgo test ./...\r\nweb:\r\n\tcd web/ && npm test\r\ndev:\r\n\tcd ui && npm test',
      'go.mod': '',
      'a_test.go': '',
      'web/package.json': { scripts: app.scripts },
      'ui/package.json': { scripts: app.scripts },
    },
    [],
    ['make test', 'ui: npm test'],
  ],
  [
    'Maven, by its parent',
    {
      'api/pom.xml': '<module>core</module>',
      'api/core/pom.xml': '',
      'api/core/src/test/java/com/example/ATest.java': '',
    },
    [],
    ['api: mvn -B test'],
  ],
  [
    'Maven with no tests is compiled',
    { 'pom.xml': '', mvnw: '', '.mvn/wrapper/maven-wrapper.properties': '' },
    [],
    ['bash mvnw -B compile'],
  ],
  [
    'Gradle',
    { 'settings.gradle': '', gradlew: '', 'app/build.gradle.kts': '', 'app/src/test/kotlin/ATest.kt': '' },
    [],
    ['gradle test --no-daemon'],
  ],
  [
    'Flutter',
    {
      'pubspec.yaml': 'sdk: flutter',
      'analysis_options.yaml': '',
      'test/a_test.dart': '',
      'android/settings.gradle': '',
    },
    ['flutter pub get'],
    ['flutter analyze', 'flutter test'],
  ],
  [
    'Deno',
    {
      'deno.jsonc': '{ // tasks\n\t"tasks": { "test": "deno test -R", },\n\t"lint": {} }',
      'deno.lock': '',
      'a_test.ts': '',
    },
    ['deno install --frozen'],
    ['deno lint', 'deno task test'],
  ],
  ['Deno with no task', { 'deno.json': {}, 'a.test.ts': '' }, [], ['deno test --allow-all']],
  ['Django', { 'requirements.txt': 'django', 'manage.py': '', 'shop/tests.py': '' }, [], ['python3 manage.py test']],
  ['make with no test rule', { Makefile: '.PHONY: test\ntest := 1\ntest-all:\n\ttrue' }, [], []],
])('%s', (_name, files, setup, verify) => {
  const found = detect(files);
  expect([lines(found.setup), lines(found.verify)]).toEqual([setup, verify]);
});

test.each([
  [{ test: 'echo "Error: no test specified" && exit 1' }, undefined],
  [{ test: 'echo start && jest' }, 'npm test'],
  [{ test: 'jest --watchAll=false' }, 'npm test'],
  [{ test: 'jest --watchAll --ci' }, "npm exec -c 'jest --ci'"],
  [{ test: 'npm run unit', unit: 'mocha -w' }, 'npm exec -c mocha'],
  [{ test: 'jest --watch', 'test:ci': 'jest' }, 'npm run test:ci'],
  [{ test: 'ng test' }, undefined],
  [{ test: 'karma start k.js' }, undefined],
  [{ test: 'nodemon --exec mocha' }, undefined],
])('scripts %j', (scripts, run) => {
  expect(detect({ 'package.json': { scripts }, 'a.test.js': '' }).verify[0]?.run).toBe(run);
});

test("setup depends on a workspace's lockfile and every manifest", () => {
  const files = { 'package.json': { workspaces: ['a'] }, 'package-lock.json': '', 'a/package.json': app };
  expect(detect(files).setupInputs).toEqual(['a/package.json', 'package-lock.json', 'package.json']);
});

test('the test command changes with a script that it calls, and not with a dependency', () => {
  const text = (unit, more) =>
    testCommandText('a/package.json', JSON.stringify({ scripts: { test: 'npm run unit', unit }, ...more }));
  expect(text('jest', { dependencies: { a: '1' } })).toBe(text('jest'));
  expect(text('true')).not.toBe(text('jest'));
  expect(testCommandText('pyproject.toml', '[project]\na=1\n[tool.pytest.ini_options]\nb=2\n')).toBe(
    '[tool.pytest.ini_options]\nb=2',
  );
});

test('tells tests and manifests from other files', () => {
  const tests = ['a.spec.tsx', 'x/a_test.go', 'test_a.py', 'tests/a.rs', 'App.Tests/A.cs'];
  const manifests = ['a/package.json', 'uv.lock', 'Makefile', 'A.csproj'];
  const all = [...tests, ...manifests, 'latest.ts', 'docs/test-plan.md', 'test/fixtures/a.js'];
  expect([all.filter(isTestFile), all.filter(isManifest)]).toEqual([tests, manifests]);
});

test('a package.json of any shape gives at most its own test command', () => {
  const value = fc.jsonValue({ maxDepth: 2 });
  fc.assert(
    fc.property(
      fc.record({ scripts: fc.oneof(value, fc.record({ test: value })), workspaces: value, packageManager: value }),
      (json) => {
        expect([[], ['npm test']]).toContainEqual(lines(detect({ 'package.json': json }).verify));
      },
    ),
  );
});

test('files of any text, and scripts that call each other, are read to an end', () => {
  const word = fc.constantFrom(
    ...'npm run test a b make -C cd .. && || ; | ( ) $( " jest --watch -r nx turbo : \n \n\t $(A) A= sh t.sh'.split(
      ' ',
    ),
  );
  const text = fc.array(word, { maxLength: 12 }).map((words) => words.join(' '));
  fc.assert(
    fc.property(text, text, text, fc.jsonValue({ maxDepth: 3 }), (test, a, rule, job) => {
      const { verify } = detect({
        'package.json': { scripts: { test, a, b: 'npm run a && npm run a && npm test' } },
        Makefile: `test: a\n\t${rule}\na: test\n\t${a}`,
        't.sh': rule,
        'a.test.js': '',
        '.github/workflows/ci.yml': { on: 'push', jobs: { job, b: { steps: [job, { run: rule }] } } },
      });
      expect(new Set(lines(verify)).size).toBe(verify.length);
    }),
  );
});
