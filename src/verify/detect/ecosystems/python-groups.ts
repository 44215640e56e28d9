import { posix } from 'node:path';
import { shellWord } from '../../../text/plain.ts';
import { ciCommands } from '../ci/workflows.ts';
import { type Fields, fieldsOf, stringsOf, tomlFields } from '../manifests.ts';
import type { Project } from '../project.ts';
import { optionValues } from '../scripts/words.ts';

/** The tools that checks call, and so the groups and extras that must be installed. */
const TOOLS = ['pytest', 'ruff', 'mypy', 'pyright', 'ty', 'black', 'flake8'];

/** Lists of requirements, each under the option that installs it. The empty option is what is always installed. */
type Sets = [option: string, requirements: string[]][];

/** Not `--all-extras`: extras may exclude each other, or bring gigabytes that no test needs. */
export function uvOptions(project: Project, dir: string, manifests: string[]): string[] {
  const sets = manifests.flatMap((path): Sets => {
    const pyproject = tomlFields(project.read('.', path));
    const uv = fieldsOf(pyproject, 'tool', 'uv');
    const byDefault = stringsOf(uv['default-groups'] ?? 'dev');
    const groups = groupsOf(pyproject).map(([name, list]): Sets[number] => [
      byDefault.includes(name) || uv['default-groups'] === 'all' ? '' : `--group ${shellWord(name)}`,
      list,
    ]);
    return [
      ['', stringsOf([fieldsOf(pyproject, 'project').dependencies, uv['dev-dependencies']].flat())],
      ...groups,
      ...extrasOf(pyproject, '--extra'),
    ];
  });
  return optionsFor(sets, namedInCi(project, dir, 'uv', ['--group', '--extra']));
}

export function poetryOptions(project: Project, dir: string): string[] {
  const pyproject = tomlFields(project.read(dir, 'pyproject.toml'));
  const poetry = fieldsOf(pyproject, 'tool', 'poetry');
  const optionOf = (group: string): string =>
    fieldsOf(poetry, 'group', group).optional === true ? `--with ${shellWord(group)}` : '';
  const own = Object.keys(fieldsOf(poetry.group)).map((name): [string, string[]] => [
    name,
    Object.keys(fieldsOf(poetry, 'group', name, 'dependencies')),
  ]);
  const sets: Sets = [
    ['', Object.keys(fieldsOf(poetry['dev-dependencies']))],
    ...[...own, ...groupsOf(pyproject)].map(([name, list]): Sets[number] => [optionOf(name), list]),
    ...extrasOf(pyproject, '--extras'),
    ...Object.entries(fieldsOf(poetry.extras)).map(([name, list]): Sets[number] => [
      `--extras ${shellWord(name)}`,
      stringsOf(list),
    ]),
  ];
  // Poetry fails on a project that is no package, unless it is told not to install that.
  const skipsRoot = ciCommands(project).some(
    (command) => command.dir === dir && /^poetry install .*--no-root/.test(command.text),
  );
  return [
    ...optionsFor(sets, namedInCi(project, dir, 'poetry', ['--with', '--extras'])),
    ...(skipsRoot || !isPackage(project, dir, pyproject) ? ['--no-root'] : []),
  ];
}

function isPackage(project: Project, dir: string, pyproject: Fields): boolean {
  const poetry = fieldsOf(pyproject, 'tool', 'poetry');
  const [name = ''] = stringsOf([fieldsOf(pyproject, 'project').name, poetry.name]);
  const module = name.toLowerCase().replace(/[-.]/g, '_');
  const exists = (path: string): boolean => project.hasFolder(posix.join(dir, path)) || project.has(dir, `${path}.py`);
  return 'packages' in poetry || 'package-mode' in poetry || exists(module) || exists(`src/${module}`);
}

/** The standard dependency groups, each with those that it includes. */
function groupsOf(pyproject: Fields): [string, string[]][] {
  const groups = fieldsOf(pyproject['dependency-groups']);
  return Object.keys(groups).map((name) => {
    const names = new Set([name]);
    for (const each of names)
      for (const item of [groups[each]].flat())
        for (const included of stringsOf(fieldsOf(item)['include-group'])) names.add(included);
    return [name, [...names].flatMap((each) => stringsOf(groups[each]))];
  });
}

function extrasOf(pyproject: Fields, option: string): Sets {
  return Object.entries(fieldsOf(pyproject, 'project', 'optional-dependencies')).map(([name, list]) => [
    `${option} ${shellWord(name)}`,
    stringsOf(list),
  ]);
}

/** The groups and extras that CI installs for the job that runs the tests, or for any job. */
function namedInCi(project: Project, dir: string, tool: string, options: string[]): string[] {
  const commands = ciCommands(project).filter((command) => command.dir === dir && command.words[0] === tool);
  return options.flatMap((option) =>
    commands
      .flatMap(({ words }) => optionValues(words, new RegExp(`^${option}$`)))
      .flatMap((names) => names.split(/[, ]/))
      .filter((name) => !/^docs?$/.test(name))
      .map((name) => `${option} ${shellWord(name)}`),
  );
}

/** The fewest options that bring every tool, taking the smallest set that holds each. */
function optionsFor(sets: Sets, ofCi: string[]): string[] {
  const options = new Set(['', ...ofCi.filter((option) => sets.some(([known]) => known === option))]);
  const rank = ([option, list]: Sets[number]): number =>
    (/ (dev|tests?|testing)$/.test(option) ? 0 : 1000) + list.length;
  for (const tool of TOOLS) {
    const holders = sets.filter(([, list]) =>
      list.some((requirement) => /^[\w.-]+/.exec(requirement)?.[0].toLowerCase() === tool),
    );
    const [best] = holders.toSorted((a, b) => rank(a) - rank(b));
    if (best && !holders.some(([option]) => options.has(option))) options.add(best[0]);
  }
  return [...options].filter(Boolean);
}
