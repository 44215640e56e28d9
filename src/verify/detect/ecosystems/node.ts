import { type Candidate, defaults, type Ecosystem, type Found } from '../ecosystem.ts';
import { parseFields, stringFields } from '../manifests.ts';
import type { Project } from '../project.ts';
import { candidatesByName } from '../script-names.ts';
import { NX_OPTIONS } from '../scripts/nx-targets.ts';
import { runScript } from '../scripts/package-scripts.ts';
import { membersOf, type Package, packagesOf } from '../scripts/packages.ts';
import { trace } from '../scripts/trace.ts';
import { kindOf } from '../tools.ts';
import { installOf, isDenos, managerOf } from './node-install.ts';
import { prepareWorkspace } from './node-prepare.ts';

/** The parts of a package.json that say how its tests run. */
export const TEST_SETTINGS = ['jest', 'mocha', 'ava'];

export const node: Ecosystem = {
  manifests:
    /^(package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|yarn\.lock|bun\.lockb?|\.npmrc|\.yarnrc\.yml|(nx|project|angular)\.json|(jest|vitest)\.config\.\w+|\.mocharc\.\w+)$/,
  detect: (project) =>
    [...packagesOf(project).values()]
      .filter(({ dir, root }) => dir === root && !isDenos(project, dir))
      .flatMap((root) => detectWorkspace(project, root)),
  testCommandText(name, text) {
    if (name !== 'package.json') return /\.config\.|^\.mocharc/.test(name) ? text.trim() : '';
    const json = parseFields(text) ?? { scripts: { test: text } };
    const settings = TEST_SETTINGS.filter((key) => json[key]).map((key) => `${key}: ${JSON.stringify(json[key])}`);
    return [...testScripts(stringFields(json.scripts)), ...settings].join('\n');
  },
};

function detectWorkspace(project: Project, root: Package): Found[] {
  const manager = managerOf(project, root);
  const members = membersOf(project, root.dir);
  const candidatesOf = ({ dir, scripts }: Package): Candidate[] =>
    candidatesByName(dir, [...scripts.keys()], (name) => runScript(manager, name));
  const kindOfCandidate = ({ dir, runs: [run = ''] }: Candidate): string | undefined =>
    kindOf(trace(project, { dir, run }));
  const own = [...candidatesOf(root), ...nxCandidates(project, root.dir)];
  // The root's script says which members are linted or built. Their tests are candidates all the same: none may be missed.
  const settled = new Set(own.map(kindOfCandidate).filter((kind) => kind !== 'test'));
  const builtIn = defaults(root.dir, [manager === 'bun' && 'bun test']);
  return [
    {
      dir: root.dir,
      ...installOf(project, root),
      prepare: prepareWorkspace(project, root),
      candidates: [...own, ...builtIn],
    },
    ...members.map((member) => ({
      dir: member.dir,
      candidates: candidatesOf(member).filter((candidate) => !settled.has(kindOfCandidate(candidate))),
    })),
  ];
}

function nxCandidates(project: Project, dir: string): Candidate[] {
  const targets = project.has(dir, 'nx.json') ? ['test', 'typecheck', 'lint', 'build'] : [];
  return targets.map((target) => ({ dir, runs: [`npx nx run-many -t ${target} ${NX_OPTIONS}`], source: 'script' }));
}

/** The test scripts and every script that they mention, as text to compare. */
function testScripts(scripts: Map<string, string>): string[] {
  const names = new Set([...scripts.keys()].filter((name) => /^(pre|post)?test(:|$)/.test(name)));
  for (const name of names) {
    const calls = scripts.get(name)?.matchAll(/\b(?:npm|pnpm|yarn|bun) (?:run(?:-script)? )?([\w:.-]+)/g) ?? [];
    for (const [, called = ''] of calls) if (scripts.has(called)) names.add(called);
  }
  return [...names].sort().map((name) => `${name}: ${scripts.get(name)}`);
}
