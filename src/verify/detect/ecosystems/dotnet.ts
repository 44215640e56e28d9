import { posix } from 'node:path';
import { shellWord } from '../../../text/plain.ts';
import { defaults, type Ecosystem, type Found } from '../ecosystem.ts';
import { filesNamed, type Project, present } from '../project.ts';

const TEST_PROJECT = /Microsoft\.NET\.Test\.Sdk|<IsTestProject>|"(xunit|nunit|mstest|tunit)\b/i;
const LISTED_PROJECT = /"([^"\n]+\.(?:cs|fs|vb)proj)"/g;

export const dotnet: Ecosystem = {
  manifests: /\.(slnx?|(cs|fs|vb)proj)$|^(packages\.lock\.json|Directory\.(Build|Packages)\.props)$/,
  detect(project) {
    const left = new Set(filesNamed(project, /\.(cs|fs|vb)proj$/));
    const solutions = filesNamed(project, /\.slnx?$/)
      .map((file) => ({ file, listed: listedProjects(project, file) }))
      .sort((a, b) => b.listed.length - a.listed.length);
    // The largest solution goes first; another is run only if it has a project that is not yet covered.
    const found = solutions.flatMap(({ file, listed }) => {
      const fresh = listed.filter((path) => left.delete(path));
      return fresh.length > 0 ? [commandsFor(project, file, fresh)] : [];
    });
    return [...found, ...[...left].map((file) => commandsFor(project, file, [file]))];
  },
  testCommandText: (_name, text) =>
    text
      .split('\n')
      .filter((line) => /<IsTestProject>|Test\.Sdk|VSTest|Tests?\.(cs|fs|vb)proj/.test(line))
      .map((line) => line.replace(/Version="[^"]*"/, '').trim())
      .join('\n'),
};

function listedProjects(project: Project, solution: string): string[] {
  const paths = [...project.read('.', solution).matchAll(LISTED_PROJECT)];
  return paths.map(([, path = '']) => posix.join(posix.dirname(solution), path.replaceAll('\\', '/')));
}

function commandsFor(project: Project, file: string, projects: string[]): Found {
  const target = shellWord(posix.basename(file).replace(/^-/, './-'));
  const locks = projects.flatMap((path) => present(project, posix.dirname(path), ['packages.lock.json']));
  const hasTests = projects.some((path) => /tests?\.\w+$/i.test(path) || TEST_PROJECT.test(project.read('.', path)));
  return {
    dir: posix.dirname(file),
    setup: `dotnet restore ${target}${locks.length > 0 ? ' --locked-mode' : ''}`,
    inputs: [file, ...projects, ...locks],
    candidates: defaults(posix.dirname(file), [`dotnet ${hasTests ? 'test' : 'build'} ${target}`]),
  };
}
