import type { FileChange } from '../git/changes.ts';
import type { RunPaths } from '../journal/paths.ts';
import { readRecord } from '../system/read-file.ts';
import { writeRecord } from '../system/write-file.ts';
import { LARGE_FOLDER } from '../worktree/inventory.ts';
import type { Digests } from '../worktree/worktree.ts';
import { findPass } from './passes.ts';
import { recordFile } from './records.ts';
import { runChecks } from './run-checks.ts';
import type { ShellContext } from './run-command.ts';
import type { Verifier } from './verifier.ts';

// An agent runs the checks too, so its worktree holds what they write. Those files are told from its own work by what
// the checks have been seen to write in a clean checkout, and never by their names.

const OUTPUTS = 'outputs.json';
/** Stands for the digest of a file that the checks have written with different contents. */
const VARIES = 'varies';

/** Adds the files that one run of the checks created to those that earlier ones did. */
export function noteOutputs(run: RunPaths, created: Digests): void {
  const seen = readRecord<Digests>(recordFile(run, OUTPUTS)) ?? {};
  const news = Object.entries(created).filter(([path, digest]) => seen[path] !== digest && seen[path] !== VARIES);
  for (const [path, digest] of news) seen[path] = Object.hasOwn(seen, path) ? VARIES : digest;
  if (news.length > 0) writeRecord(recordFile(run, OUTPUTS), seen);
}

/** The paths that hold something other than what the checks write there. */
export function withoutOutputs(run: RunPaths, files: Digests): string[] {
  const seen = readRecord<Digests>(recordFile(run, OUTPUTS)) ?? {};
  const paths = Object.keys(seen);
  const folders = paths.filter((path) => path.endsWith('/'));
  const isOutput = ([path, digest]: [string, string]): boolean =>
    seen[path] === digest ||
    seen[path] === VARIES ||
    folders.some((folder) => path.startsWith(folder)) ||
    (digest === LARGE_FOLDER && paths.some((each) => each.startsWith(path)));
  return Object.entries(files)
    .filter((entry) => !isOutput(entry))
    .map(([path]) => path);
}

/**
 * The changes to a tree that are more than the checks make by themselves, as a formatter or a test's database does.
 * A file that differs from their version is the agent's work, unless it comes out differently on every run.
 */
export async function withoutRewrites(
  verifier: Verifier,
  { tree, base }: { tree: string; base: string },
  changes: FileChange[],
  shell: ShellContext,
): Promise<FileChange[]> {
  const { rewritten = {} } = (changes.length > 0 && (await findPass(verifier.workspace, tree, false))) || {};
  const differing = changes.filter(({ path, oid }) => rewritten[path] !== oid);
  if (!differing.some(({ path }) => Object.hasOwn(rewritten, path))) return differing;
  const again = await runChecks(
    verifier,
    { tree, base, choose: ({ required }) => required, goesOn: () => true },
    shell,
  );
  const varies = (path: string): boolean =>
    [rewritten, again.rewritten].every((each) => Object.hasOwn(each, path)) &&
    rewritten[path] !== again.rewritten[path];
  return differing.filter(({ path }) => !varies(path));
}
