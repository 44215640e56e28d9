import { posix } from 'node:path';
import { isWithin } from '../../../text/path-patterns.ts';
import { ciCommands } from '../ci/workflows.ts';
import type { Command } from '../commands.ts';
import { fieldsOf, stringsOf } from '../manifests.ts';
import { objectionTo } from '../objections.ts';
import { filesNamed, nearest, type Project, resolve } from '../project.ts';
import { type Call, programsOf } from '../scripts/call.ts';
import { runScript, withPackageTools } from '../scripts/package-scripts.ts';
import { membersOf, type Package, packagesOf } from '../scripts/packages.ts';
import { trace } from '../scripts/trace.ts';
import { kindOf } from '../tools.ts';
import { managerOf } from './node-install.ts';

/** What install scripts do that does not depend on the source: git hooks, patches, native modules and further installs. */
const ONCE_IS_ENOUGH =
  /husky|lefthook|git-?hooks|is-ci|patch-package|install-app-deps|electron-rebuild|^(echo|exit|true|test|\[|command|git|npm|pnpm|yarn|bun|playwright|pre-commit)( |$)/i;
const GENERATES = /^(\w+[:-])?(generate|codegen|gen)([:-]\w+)?$/;

/** What makes code that the checks import and that git does not hold: generators first, then the libraries' builds. */
export function prepareWorkspace(project: Project, root: Package): Command[] {
  const packages = [root, ...membersOf(project, root.dir)];
  const manager = managerOf(project, root);
  const isFit = (call: Call): boolean => !objectionTo(project, call) && !/nux[ti] generate/.test(textOfPrograms(call));
  const installScripts = packages.flatMap(({ dir, scripts }) =>
    ['postinstall', 'prepare']
      .filter((name) => scripts.has(name))
      .map((name) => trace(project, { dir, run: runScript(manager, name) }))
      .filter((call) => programsOf(call).some(({ words }) => !ONCE_IS_ENOUGH.test(words.join(' '))))
      // A member's script may be meant for those who install it from a registry.
      .filter(
        (call) =>
          dir === root.dir || kindOf(call) === 'build' || /generate|codegen|prepare|sync/.test(textOfPrograms(call)),
      ),
  );
  const generatorsOfCi = ciCommands(project)
    .filter(
      ({ dir, words, isNested, comparesTree, text }) =>
        packages.some((each) => each.dir === dir) &&
        words[0] === manager &&
        !isNested &&
        !comparesTree &&
        !text.includes('$'),
    )
    .filter(({ words }) => words.some((word) => GENERATES.test(word)))
    .map(({ dir, text }) => trace(project, { dir, run: text }));
  const builds = librariesToBuild(project, packages).map(({ dir }) =>
    trace(project, { dir, run: runScript(manager, 'build') }),
  );
  const hasOwnPrisma = ({ dir }: Package): boolean =>
    [...installScripts, ...generatorsOfCi].some(
      (call) => call.dir === dir && /prisma/.test(call.text + textOfPrograms(call)),
    );
  const prisma = packages
    .filter((each) => usesPrisma(project, each) && !hasOwnPrisma(each))
    .map(({ dir }) => trace(project, { dir, run: withPackageTools('prisma generate') }));

  const done = new Set<string>();
  const isNew = (call: Call): boolean => {
    const before = done.size;
    for (const { dir, words } of programsOf(call)) done.add(`${dir} ${words.slice(0, 2).join(' ')}`);
    return done.size > before;
  };
  const generators = [...installScripts, ...generatorsOfCi, ...prisma].filter(isFit).filter(isNew);
  return [...generators, ...builds.filter(isFit).filter(isNew)].map(({ dir, text }) => ({ dir, run: text }));
}

/** The programs that a call comes down to, each after the folder that the call enters for it. */
function textOfPrograms(call: Call): string {
  return programsOf(call)
    .map(({ dir, text }) => `${posix.relative(call.dir, dir)} ${text}`)
    .join('\n');
}

/** Prisma writes its client from the schema, often into node_modules, where it would outlast the tree that it was made for. */
function usesPrisma(project: Project, { dir, dependencies }: Package): boolean {
  if (!dependencies.has('prisma')) return false;
  const hasConfig =
    project.has(dir, 'prisma.config.ts') && filesNamed(project, /\.prisma$/).some((path) => isWithin(path, dir));
  return hasConfig || project.has(dir, 'prisma/schema.prisma') || project.has(dir, 'schema.prisma');
}

/** The packages of this repository that others import through a file that a build makes, each after those that it needs. */
function librariesToBuild(project: Project, packages: Package[]): Package[] {
  const byName = new Map(packages.flatMap((each) => stringsOf(each.json.name).map((name) => [name, each] as const)));
  const localTo = ({ dir, dependencies }: Package): Package[] =>
    [...dependencies].flatMap(([name, range]) => {
      const [, path] = /^(?:file|link):(.*)/.exec(range) ?? [];
      return (path === undefined ? byName.get(name) : packagesOf(project).get(resolve(dir, path))) ?? [];
    });
  const ordered = new Set<Package>();
  const seen = new Set<Package>();
  const visit = (library: Package): void => {
    if (seen.has(library)) return;
    seen.add(library);
    localTo(library).forEach(visit);
    ordered.add(library);
  };
  packages.flatMap(localTo).forEach(visit);
  const undeclared = packages.slice(1).filter((each) => !seen.has(each) && isImportedBuilt(project, each));
  importedAmong(project, undeclared).forEach(visit);
  return [...ordered].filter((library) => isImportedBuilt(project, library));
}

function isImportedBuilt(project: Project, { dir, json, scripts }: Package): boolean {
  const pathsIn = (value: unknown): string[] =>
    typeof value === 'string' ? [value] : Object.values(fieldsOf(value)).flatMap(pathsIn);
  const isBuilt = (path: string): boolean => {
    const [top = ''] = resolve('.', path).split('/');
    return (
      !project.has(dir, path) &&
      !top.includes('*') &&
      (top.includes('.') ? /\.[cm]?js$/.test(top) : !project.hasFolder(resolve(dir, top)))
    );
  };
  return scripts.has('build') && pathsIn([json.main, json.module, json.types, json.exports]).some(isBuilt);
}

/** npm and Yarn link every member at the root, so one can be imported without being declared. */
function importedAmong(project: Project, candidates: Package[]): Package[] {
  const byName = new Map(candidates.map((each) => [each.json.name, each]));
  const imported = new Set<Package>();
  for (const path of candidates.length > 0 ? filesNamed(project, /\.[cm]?[jt]sx?$/) : []) {
    for (const [, name] of project
      .read('.', path)
      .matchAll(/(?:from |import[ (]|require\()['"]((?:@[\w.-]+\/)?[\w-][\w.-]*)/g)) {
      const library = byName.get(name);
      if (library && nearest(path, packagesOf(project)) !== library.dir) imported.add(library);
    }
  }
  return [...imported];
}
