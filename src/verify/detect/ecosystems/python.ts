import { isWithin } from '../../../text/path-patterns.ts';
import { shellWord } from '../../../text/plain.ts';
import { defaults, type Ecosystem } from '../ecosystem.ts';
import { sections } from '../manifests.ts';
import {
  cached,
  enclosing,
  filesNamed,
  foldersAbove,
  foldersWith,
  nearest,
  type Project,
  present,
  within,
} from '../project.ts';
import { type Call, programsOf } from '../scripts/call.ts';
import { END_TO_END } from '../test-files.ts';
import { environmentOf, isUvWorkspace } from './python-environment.ts';

const MANIFEST =
  /^(pyproject\.toml|setup\.(py|cfg)|pytest\.ini|tox\.ini|requirements[\w.-]*\.txt|Pipfile(\.lock)?|(uv|poetry|pdm)\.lock)$/;
const TEST_FOLDER = /(^|\/)tests?$/;
/** Python has no usual scripts, so a tool that the project has configured counts as its check. */
const CONFIGURED: [command: string, section: RegExp, files: string[]][] = [
  ['ruff check', /^\[tool\.ruff\b/m, ['ruff.toml', '.ruff.toml']],
  ['ruff format --check', /^\[tool\.ruff\.format\]/m, []],
  ['flake8', /^\[flake8\]/m, ['.flake8']],
  ['black --check .', /^\[tool\.black\]/m, []],
  ['mypy .', /^\[(tool\.)?mypy\]/m, ['mypy.ini', '.mypy.ini']],
  ['pyright', /^\[tool\.pyright\]/m, ['pyrightconfig.json']],
];
const TOOL = /^(python[\d.]*|py\.?test|unittest|ruff|flake8|black|isort|mypy|pyright|ty|pylint|lint-imports)$/;

/** The folders that are installed and tested by themselves. */
const rootsOf = cached((project): Set<string> => {
  const all = [...foldersWith(project, MANIFEST)].filter((dir) => !TEST_FOLDER.test(dir));
  const workspaces = new Set(all.filter((dir) => isUvWorkspace(project, dir)));
  return new Set(all.filter((dir) => project.has(dir, 'uv.lock') || !nearest(dir, workspaces)));
});

export const python: Ecosystem = {
  manifests: MANIFEST,
  detect(project) {
    const roots = rootsOf(project);
    // With no manifest above it, only a file in the usual places counts: a stray script is no suite.
    const ownerOf = (path: string): string | undefined =>
      nearest(path, roots) ?? (/^(tests?\/|[^/]*$)/.test(path) ? '.' : undefined);
    const tests = filesNamed(project, /^test_.*\.py$|_test\.py$|^tests\.py$/);
    const tested = new Set(tests.flatMap((path) => ownerOf(path) ?? []));
    return [...new Set([...roots, ...tested])].map((dir) => {
      const { setup, inputs, installed } = environmentOf(project, dir);
      const endToEnd = tests
        .filter((path) => ownerOf(path) === dir)
        .flatMap(
          (path) =>
            [path, ...foldersAbove(path)].findLast(
              (part) => isWithin(part, dir) && END_TO_END.test(within(dir, part)),
            ) ?? [],
        );
      const apart = new Set([...[...tested].filter((other) => nearest(other, tested) === dir), ...endToEnd]);
      const pytest = ['pytest', ...[...apart].map((path) => shellWord(`--ignore=${within(dir, path)}`))].join(' ');
      const settings = ['pyproject.toml', 'setup.cfg', 'tox.ini'].map((name) => project.read(dir, name)).join('\n');
      const tools = CONFIGURED.map(
        ([command, section, files]) => (section.test(settings) || present(project, dir, files).length > 0) && command,
      );
      const test = isPlainDjango(project, dir) ? 'python manage.py test' : pytest;
      const runByHand = [...endToEnd]
        .slice(0, 1)
        .map((path) => ({ dir, runs: [`pytest ${shellWord(within(dir, path))}`], source: 'further' as const }));
      return {
        dir,
        setup,
        inputs,
        installed,
        candidates: [...defaults(dir, [tested.has(dir) && test, ...tools]), ...runByHand],
      };
    });
  },
  testCommandText: (_name, text) => sections(text, /^\[(tool[.:])?pytest\b/),
  adapt,
};

function isPlainDjango(project: Project, dir: string): boolean {
  const manifests = filesNamed(project, MANIFEST).filter((path) => isWithin(path, dir));
  return (
    project.has(dir, 'manage.py') &&
    !manifests.some((path) => path.endsWith('pytest.ini') || project.read('.', path).includes('pytest'))
  );
}

/** CI and Makefiles count on an environment that was made and activated before. Here the command has to enter it. */
function adapt(project: Project, call: Call): string | undefined {
  const [first, ...others] = call.parts;
  if (!first || others.length > 0) return undefined;
  const environment = environmentOf(project, enclosing(first.dir, rootsOf(project)) ?? first.dir);
  const isBare = ({ words, text }: Call): boolean =>
    TOOL.test(words[0] ?? '') && !/\b(uv|poetry|pdm|pipenv) run\b|\buvx\b|venv\//.test(text);
  if (first.name !== undefined)
    return first.dir === call.dir &&
      programsOf(first).some((program) => isBare(program) || /\bpoetry run\b/.test(program.text)) &&
      environment.run
      ? `${environment.run} ${call.text}`
      : undefined;
  const [tool = '', ...args] = first.words;
  if (!TOOL.test(tool) || /\buvx\b/.test(first.text)) return undefined;
  const variables = /^(\w+=\S* +)*/.exec(first.text)?.[0] ?? '';
  return variables + environment.command(tool, args.map(shellWord), /-m (pytest|unittest)\b/.test(first.text));
}
