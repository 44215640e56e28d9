import picomatch from 'picomatch';
import { enclosing, type Project } from '../project.ts';
import { asItIs, type Expansion } from './call.ts';
import { expandNx } from './nx-targets.ts';
import { runScript, withPackageTools } from './package-scripts.ts';
import { membersOf, type Package, packagesOf, selectPackages } from './packages.ts';
import { operands, optionValues } from './words.ts';

const FILTER = /^(--filter|-F|--scope)$/;
const VALUED = /^(--(filter|scope|concurrency|names|prefix|prefix-colors|success|max-parallel|cache-dir|ui)|-[Fnc])$/;

/** Looks into the tools that run several package scripts: Turbo, Lerna, Nx, npm-run-all and concurrently. */
export function expandTaskRunner(
  project: Project,
  dir: string,
  [program = '', ...args]: string[],
): Expansion | undefined {
  if (program === 'nx') return expandNx(project, dir, args);
  const own = packagesOf(project).get(enclosing(dir, packagesOf(project)) ?? '');
  if (!own) return undefined;
  const tasks = operands(args.includes('--') ? args.slice(0, args.indexOf('--')) : args, VALUED);
  const here = (lines: string[]): Expansion => ({
    name: '',
    bodies: lines.map((text) => ({ dir, text, standalone: withPackageTools })),
  });
  if (/^(run-[sp]|npm-run-all2?)$/.test(program)) return here(tasks.flatMap((task) => callsMatching(own, task)));
  if (program === 'concurrently') {
    return here(
      tasks.flatMap((task) =>
        /^(npm|pnpm|yarn|bun):/.test(task)
          ? callsMatching(own, task.replace(/^\w+:/, '').replace(/\*+/, '**'))
          : [task],
      ),
    );
  }
  if (program !== 'turbo' && !(program === 'lerna' && tasks[0] === 'run')) return undefined;
  const members = selectPackages(membersOf(project, own.root), own.root, optionValues(args, FILTER));
  const bodies = tasks.flatMap((task) =>
    members
      .filter(({ scripts }) => scripts.has(task))
      .map(({ dir }) => ({ dir, text: runScript('npm', task), standalone: asItIs })),
  );
  return { name: '', bodies };
}

function callsMatching({ scripts }: Package, task: string): string[] {
  const [pattern = ''] = task.split(' ');
  const names = pattern.includes('*') ? scriptsMatching([...scripts.keys()], pattern) : [pattern];
  return names.map((name) => runScript('npm', name));
}

/** In the patterns of npm-run-all and concurrently, `:` divides a name as `/` does a path. */
export function scriptsMatching(names: string[], pattern: string): string[] {
  const isMatch = picomatch(pattern.replaceAll(':', '/'));
  return names.filter((name) => isMatch(name.replaceAll(':', '/')));
}
