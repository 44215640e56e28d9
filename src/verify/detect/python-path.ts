import { posix } from 'node:path';
import { type Fields, fieldsOf, stringFields, stringsOf, tomlFields } from './manifests.ts';
import { filesNamed, foldersAbove, foldersWith, openProject, type Project, resolve } from './project.ts';

/**
 * The folders, from the project's, to put first on PYTHONPATH, so that this checkout wins over an editable install. They
 * are those that such an install imports from. A package whose folder has another name cannot be reached in this way.
 */
export function pythonPath(dir: string, files: string[]): string[] {
  const project = openProject(dir, files);
  const withCode = new Set(filesNamed(project, /\.py$/).flatMap(foldersAbove));
  const folders = [...foldersWith(project, /^(pyproject\.toml|setup\.(py|cfg))$/)].flatMap((folder) => {
    const declared = declaredRoots(project, folder).map((root) => resolve(folder, root));
    if (declared.length > 0) return declared;
    // A `src` that is itself the package is imported from above, and its modules must not hide the standard library's.
    const source = posix.join(folder, 'src');
    return withCode.has(source) && !project.has(source, '__init__.py') ? [source, folder] : [folder];
  });
  return [...new Set(folders)].filter((folder) => withCode.has(folder));
}

function declaredRoots(project: Project, dir: string): string[] {
  const tool = fieldsOf(tomlFields(project.read(dir, 'pyproject.toml')), 'tool');
  const setup = ['setup.py', 'setup.cfg'].map((name) => project.read(dir, name)).join('\n');
  const inSetup = [...setup.matchAll(/package_dir\s*=\s*(?:\{\s*(?:''|"")\s*:\s*['"]|=\s*)([\w./-]+)/g)].map(
    ([, root = '']) => root,
  );
  const named = [...setup.matchAll(/package_dir\s*=\s*\{([^}]*)/g)].flatMap(([, entries = '']) => [
    ...entries.matchAll(/['"]([\w.]+)['"]\s*:\s*['"]([^'"]+)/g),
  ]);
  return [...inSetup, ...named.flatMap(([, name = '', path = '']) => rootOf(name, path)), ...rootsInPyproject(tool)];
}

function rootsInPyproject(tool: Fields): string[] {
  const hatch = [fieldsOf(tool, 'hatch', 'build'), fieldsOf(tool, 'hatch', 'build', 'targets', 'wheel')];
  return [
    ...[...stringFields(fieldsOf(tool, 'setuptools', 'package-dir'))].flatMap(([name, path]) => rootOf(name, path)),
    ...stringsOf(fieldsOf(tool, 'setuptools', 'packages', 'find').where),
    ...hatch.flatMap(({ packages, sources }) => [...stringsOf(packages).map(posix.dirname), ...stringsOf(sources)]),
    ...[fieldsOf(tool, 'poetry').packages ?? []].flat().flatMap((entry) => stringsOf(fieldsOf(entry).from ?? '.')),
    ...stringsOf([
      fieldsOf(tool, 'pdm', 'build')['package-dir'],
      fieldsOf(tool, 'maturin')['python-source'],
      fieldsOf(tool, 'uv', 'build-backend')['module-root'],
    ]),
  ];
}

/** The folder from which a package at this path is imported by its name, if there is one. */
function rootOf(name: string, path: string): string[] {
  const [folder, tail] = [resolve('.', path), name.replaceAll('.', '/')];
  if (name === '') return [folder];
  return `/${folder}`.endsWith(`/${tail}`) ? [folder.slice(0, -tail.length) || '.'] : [];
}
