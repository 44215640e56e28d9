import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { git, splitNul } from '../git/git.ts';
import { absorbing } from '../git/inner-repositories.ts';
import type { Repository } from '../git/repository.ts';
import type { Problem } from '../problem.ts';
import { namesIn } from '../system/read-file.ts';
import { isWithin } from '../text/path-patterns.ts';
import { shellWord } from '../text/plain.ts';
import type { Tracker } from '../tracker/tracker.ts';
import { isManifest } from '../verify/detect/detect.ts';
import { isToolFile } from '../worktree/copied-files.ts';
import { listGitlinks } from '../worktree/gitlinks.ts';
import { exactPattern } from '../worktree/ignores.ts';

/** A repository inside the user's, by its path from the top. */
interface Inner {
  path: string;
  /** Its name, if it is a submodule. */
  name?: string;
}

/** Tools keep their clones in hidden folders, and no story works there. */
const HIDDEN = /(^|\/)\./;
/** What a folder of plans has even where all the code is elsewhere. */
const NO_CODE = /(^|\/)(\.|LICEN[CS]E|Makefile$|docs?\/)|\.(md|txt|ya?ml|json|toml|sh|png|jpe?g|svg|pdf)$/i;

/** Agents would find these folders empty or missing, and nothing that they wrote there could land. */
export async function checkInnerRepositories(repo: Repository, tracker: Tracker | undefined): Promise<Problem[]> {
  const { top, prefix } = repo;
  const list = async (...options: string[]): Promise<string[]> =>
    splitNul(await git(top, ['--literal-pathspecs', 'ls-files', '-z', ...options, '--', prefix || '.']));
  const repositoriesIn = (paths: string[]): Inner[] =>
    paths
      .filter((path) => path.endsWith('/') && existsSync(join(top, path, '.git')))
      .map((path) => ({ path: path.slice(0, -1) }));
  const [links, tracked, untracked, ignored] = await Promise.all([
    listGitlinks(top),
    list(),
    list('--others', '--exclude-standard').then(repositoriesIn),
    list('--others', '--exclude-standard', '--ignored', '--directory').then(repositoriesIn),
  ]);

  const { board, storiesDir, deferredFile, planningDir } = tracker?.layout ?? {};
  const holds =
    (...paths: (string | undefined)[]) =>
    ({ path }: Inner): boolean =>
      paths.some((each) => each !== undefined && isWithin(prefix + each, path));
  const holdsSprint = holds(board, storiesDir, deferredFile);
  const filled = links.filter(({ path }) => path.startsWith(prefix) && namesIn(join(top, path)).length > 0);
  const isCode = (path: string): boolean => {
    const own = path.slice(prefix.length);
    return (
      !isToolFile(own) &&
      !tracker?.isArtifact(own) &&
      !links.some((link) => link.path === path) &&
      (isManifest(own) || !NO_CODE.test(own))
    );
  };
  const holdsProduct = (inner: Inner): boolean =>
    !holdsSprint(inner) && !holds(planningDir)(inner) && !HIDDEN.test(inner.path.slice(prefix.length));

  const unseen: Inner[] = [...filled.filter(({ name }) => name === undefined), ...untracked];
  const problems = [
    ...[...filled, ...untracked].filter(holdsSprint).map((inner) => sprintElsewhere(top, inner)),
    ...unseen
      .filter((inner) => !holdsSprint(inner) && holds(planningDir)(inner))
      .map((inner) => sprintElsewhere(top, inner)),
    ...unseen.filter(holdsProduct).map((inner) => codeElsewhere(top, inner)),
  ];
  const beside = tracked.some(isCode)
    ? []
    : ignored.filter((inner) => holdsProduct(inner) && !isToolFile(`${inner.path.slice(prefix.length)}/`));
  return [...problems, ...beside.map(onlyCodeElsewhere)];
}

/** An ignored folder travels as files, and then the sprint's own repository can stay as it is. */
function sprintElsewhere(top: string, inner: Inner): Problem {
  return {
    message: `The sprint's files lie in ${inner.path}, which is ${inner.name === undefined ? 'a git repository of its own' : 'a submodule'}, so no commit here could record a story's progress.`,
    fix: `Have git ignore that folder. storyloop then copies it to the agents and back, and you commit in it as before:\n${ignoring(top, inner)}`,
  };
}

function codeElsewhere(top: string, inner: Inner): Problem {
  const { path } = inner;
  const word = shellWord(path);
  const absorb = [
    `cd ${shellWord(top)}`,
    ...absorbing(top, [path]),
    `git add -- ${word}`,
    `git commit -m ${shellWord(`Add the files of ${path}`)}`,
  ];
  const what = existsSync(join(top, path, '.git'))
    ? 'is a git repository of its own, and no submodule'
    : 'is tracked only as a link to a repository that it once was';
  return {
    message: `${path} ${what}. Agents would not see its files, and could not land a change to them.`,
    fix: `To make its files part of this repository:\n${absorb.join(' && ')}\n  Or, if no story needs it:\n${ignoring(top, inner)}`,
  };
}

function onlyCodeElsewhere({ path }: Inner): Problem {
  return {
    message: `This repository has no code, and ${path} is an ignored repository of its own. Agents would not see it, and could not land a change to it.`,
    fix: `Put the sprint in ${path}, and run storyloop there. If no story needs it, move it out of the project or into a hidden folder.`,
  };
}

function ignoring(top: string, { path, name }: Inner): string {
  const undeclare =
    name === undefined
      ? []
      : [`git config -f .gitmodules --remove-section ${shellWord(`submodule.${name}`)}`, 'git add .gitmodules'];
  return [
    `cd ${shellWord(top)}`,
    `git rm -qf --cached --ignore-unmatch -- ${shellWord(path)}`,
    ...undeclare,
    `printf '\\n%s\\n' ${shellWord(exactPattern(path))} >> .gitignore`,
    'git add .gitignore',
    `git commit -m ${shellWord(`Ignore ${path}`)}`,
  ].join(' && ');
}
