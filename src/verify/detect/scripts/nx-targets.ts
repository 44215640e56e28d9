import { posix } from 'node:path';
import picomatch from 'picomatch';
import { isWithin } from '../../../text/path-patterns.ts';
import { shellWord } from '../../../text/plain.ts';
import { type Fields, fieldsOf, parseFields, stringsOf } from '../manifests.ts';
import { cached, foldersWith, type Project } from '../project.ts';
import type { Body, Expansion } from './call.ts';
import { runScript } from './package-scripts.ts';
import { membersOf, packagesOf } from './packages.ts';
import { operands, optionValues } from './words.ts';

/** In a worktree Nx would keep its cache in the user's checkout. */
export const NX_OPTIONS = '--skip-nx-cache';

/** What an executor comes to, by a word in its name. */
const EXECUTORS: [RegExp, string][] = [
  [/jest/, 'jest'],
  [/vite(st)?:test|unit-test/, 'vitest'],
  [/karma/, 'karma start'],
  [/playwright/, 'playwright test'],
  [/cypress/, 'cypress run'],
  [/lint/, 'eslint'],
];
/** The targets that Nx's plugins infer: the plugin, the target, the config file that shows it, and its command. */
const INFERRED: [RegExp, string, string[], string][] = [
  [/@nx\/jest/, 'test', ['jest.config'], 'jest'],
  [/@nx\/vite/, 'test', ['vitest.config', 'vite.config'], 'vitest'],
  [/@nx\/eslint/, 'lint', ['eslint.config', '.eslintrc'], 'eslint'],
  [/@nx\/(vite|js\/typescript)/, 'typecheck', ['tsconfig'], 'tsc --noEmit'],
  [/@nx\/(vite|next|webpack)/, 'build', ['vite.config', 'next.config', 'webpack.config'], 'nx-build'],
];
const EXTENSIONS = ['ts', 'js', 'mts', 'mjs', 'cts', 'cjs', 'json'];

interface NxProject {
  dir: string;
  name: string;
  targets: Fields;
}

const projectsOf = cached((project, root): NxProject[] => {
  const declared = [...foldersWith(project, /^project\.json$/)].filter((dir) => isWithin(dir, root));
  return [...new Set([...declared, ...membersOf(project, root).map(({ dir }) => dir)])].map((dir) => {
    const [json, manifest] = [parseFields(project.read(dir, 'project.json')), packagesOf(project).get(dir)?.json];
    const [name = posix.basename(dir)] = stringsOf([json?.name, fieldsOf(manifest, 'nx').name, manifest?.name]);
    return { dir, name, targets: { ...fieldsOf(manifest, 'nx', 'targets'), ...fieldsOf(json, 'targets') } };
  });
});

/** Looks into `nx run-many -t test`, `nx run web:test` and `nx test web`. */
export function expandNx(project: Project, root: string, args: string[]): Expansion | undefined {
  const [verb = '', subject] = operands(args);
  if (!project.has(root, 'nx.json') || verb.startsWith('format')) return undefined;
  const projects = projectsOf(project, root);
  if (verb !== 'run-many' && !verb.startsWith('affected')) {
    const [name, target = ''] = verb === 'run' ? (subject ?? '').split(':') : [subject, verb];
    const called = projects.filter((each) => (name === undefined ? each.dir === root : each.name === name));
    return { name: target, bodies: called.flatMap((each) => bodiesOf(project, root, each, target)) };
  }
  const [wanted, unwanted] = [listAfter(args, /^(-p|--projects)$/), listAfter(args, /^--exclude$/)];
  const isCalled = picomatch(wanted.length > 0 ? wanted : ['**'], { ignore: unwanted });
  const bodies = listAfter(args, /^(-t|--targets?)$/).flatMap((target) =>
    projects
      .filter((each) => isCalled(each.name) && bodiesOf(project, root, each, target).length > 0)
      .map(({ name }) => ({ dir: root, text: `nx run ${shellWord(`${name}:${target}`)}`, standalone })),
  );
  return { name: '', bodies };
}

function standalone(text: string): string {
  return `npx ${text} ${NX_OPTIONS}`;
}

/** Nx takes a list with commas or with spaces. */
function listAfter(args: string[], option: RegExp): string[] {
  const following = args.filter(
    (word, at) =>
      !word.startsWith('-') && option.test(args.slice(0, at).findLast((each) => each.startsWith('-')) ?? ''),
  );
  return [...new Set([...optionValues(args, option), ...following].flatMap((word) => word.split(',')))].filter(Boolean);
}

function bodiesOf(project: Project, root: string, { dir, targets }: NxProject, target: string): Body[] {
  const own = fieldsOf(targets, target);
  const options = fieldsOf(own, 'options');
  const lines = stringsOf([
    own.command,
    options.command,
    ...[options.commands].flat().map((each) => fieldsOf(each).command ?? each),
  ]);
  const [cwd = '.'] = stringsOf(options.cwd);
  if (lines.length > 0)
    return lines.map((text) => ({ dir: cwd === '{projectRoot}' ? dir : posix.join(root, cwd), text }));
  const [executor] = stringsOf(own.executor);
  // Nx's own generators set `passWithNoTests`, in the config or among the defaults.
  const lenient = (text: string): string => (/^(jest|vitest)$/.test(text) ? `${text} --passWithNoTests` : text);
  if (executor) return [{ dir, text: lenient(EXECUTORS.find(([word]) => word.test(executor))?.[1] ?? `nx-${target}`) }];
  if (packagesOf(project).get(dir)?.scripts.has(target) && dir !== root)
    return [{ dir, text: runScript('npm', target) }];
  const inferred = INFERRED.find(
    ([plugin, name, configs]) =>
      name === target &&
      configs.some((config) => EXTENSIONS.some((extension) => project.has(dir, `${config}.${extension}`))) &&
      plugin.test(project.read(root, 'nx.json')),
  );
  return inferred ? [{ dir, text: lenient(inferred[3]) }] : [];
}
