import { basename } from 'node:path';
import type { Remark } from '../core/terms.ts';
import type { FileChange } from '../git/changes.ts';
import { changesBetween } from '../git/changes.ts';
import { fileAt, git } from '../git/git.ts';
import { withFiles } from '../git/scratch-index.ts';
import { readRecord } from '../system/read-file.ts';
import { writeRecord } from '../system/write-file.ts';
import { someOf } from '../text/lists.ts';
import { commandLine } from './commands.ts';
import { isManifest, testCommandText } from './detect/detect.ts';
import { TEST_SETTINGS } from './detect/ecosystems/node.ts';
import { type Fields, fieldsOf, parseFields } from './detect/manifests.ts';
import { isTestFile } from './detect/test-files.ts';
import type { KnownFailures } from './known-failures.ts';
import { newFailures } from './known-failures.ts';
import type { Pass } from './passes.ts';
import { codeOf } from './passes.ts';
import { recordFile } from './records.ts';
import { checkAll } from './retries.ts';
import type { CheckRequest } from './run-checks.ts';
import type { ShellContext } from './run-command.ts';
import type { Verifier } from './verifier.ts';

// A story can pass by changing the tests instead of the code. So the tests that it changed are also run as they were.

/** What tests read besides their own files, and can be changed to make them pass. */
const TEST_DATA = /\.snap$|(^|\/)(conftest\.py$|(_*fixtures?_*|testdata|__mocks__)\/)/;

export interface Change {
  tree: string;
  base: string;
  /** The files that differ between the two, apart from the sprint's paperwork. */
  changes: FileChange[];
}

/** What a reviewer should know of how a change treats the tests that were there. `pass` is its own run of the checks, and `known` what may fail. */
export async function describeAlteredTests(
  verifier: Verifier,
  change: Change,
  { pass, known }: { pass: Pass; known: KnownFailures },
  shell: ShellContext,
): Promise<Remark[]> {
  const { repo, run } = verifier.workspace;
  const tests = alteredTests(change);
  const settings = await alteredSettings(repo.top, change);
  const deleted = tests.filter(({ path, kind }) => kind === 'deleted' && isTestFile(path)).map(({ path }) => path);
  const texts = [
    ...(deleted.length > 0 ? [`Test files were deleted: ${someOf(deleted)}`] : []),
    ...settings.filter(({ kind }) => kind !== 'added').map(({ path }) => `The test command in ${path} was changed.`),
  ];
  if (tests.length + settings.length > 0 && pass.before.some(({ kind }) => kind === 'test')) {
    const tree = await withOldVersions({ dir: repo.top, scratch: run.dir }, change, [...tests, ...settings]);
    texts.push(...(await runOldTests(verifier, { tree, base: change.base }, known, shell)));
  }
  return texts.map((text) => ({ kind: 'tests altered', text }));
}

/** Whether a change touches the tests that were there, or how they are run. */
export async function altersTests(top: string, change: Change): Promise<boolean> {
  return alteredTests(change).length > 0 || (await alteredSettings(top, change)).length > 0;
}

function alteredTests({ changes }: Change): FileChange[] {
  return changes.filter(({ kind, path }) => kind !== 'added' && (isTestFile(path) || TEST_DATA.test(path)));
}

/** A manifest that is added counts only where it is nothing but a runner's settings, which can leave old tests out. */
async function alteredSettings(top: string, { tree, base, changes }: Change): Promise<FileChange[]> {
  const altered: FileChange[] = [];
  for (const change of changes.filter(({ path }) => isManifest(path))) {
    const texts = await Promise.all(
      [base, tree].map(async (each) => (await fileAt(top, each, change.path))?.toString() ?? ''),
    );
    const [before, after] = texts.map((text) => text && testCommandText(change.path, text));
    if (before !== after && (change.kind !== 'added' || after === texts[1]?.trim())) altered.push(change);
  }
  return altered;
}

async function withOldVersions(
  place: { dir: string; scratch: string },
  { tree, base }: Change,
  changes: FileChange[],
): Promise<string> {
  const paths = new Set(changes.map(({ path }) => path));
  const files: FileChange[] = [];
  for (const old of (await changesBetween(place.dir, tree, base)).filter(({ path }) => paths.has(path))) {
    const isPackage = old.kind === 'modified' && basename(old.path) === 'package.json';
    files.push(isPackage ? { ...old, oid: await withOldScripts(place.dir, old.path, base, tree) } : old);
  }
  return withFiles(place, tree, files);
}

/** The new code may need the new dependencies, so of a package.json only the scripts and test settings go back. */
async function withOldScripts(top: string, path: string, base: string, tree: string): Promise<string> {
  const read = async (version: string): Promise<Fields> =>
    parseFields((await fileAt(top, version, path))?.toString() ?? '') ?? {};
  const [before, after] = await Promise.all([read(base), read(tree)]);
  const settings = Object.fromEntries(TEST_SETTINGS.map((name) => [name, before[name]]));
  const manifest = { ...after, ...settings, scripts: { ...fieldsOf(after.scripts), ...fieldsOf(before.scripts) } };
  return git(top, ['hash-object', '-w', '--stdin'], { input: JSON.stringify(manifest, undefined, 2) });
}

async function runOldTests(
  verifier: Verifier,
  old: { tree: string; base: string },
  known: KnownFailures,
  shell: ShellContext,
): Promise<string[]> {
  const { workspace } = verifier;
  const file = recordFile(workspace.run, `old-tests-${await codeOf(workspace, old.tree)}.json`);
  const earlier = readRecord<string[]>(file);
  if (earlier) return earlier;

  // The tests may need what the build makes.
  const choose: CheckRequest['choose'] = ({ before }) =>
    before.filter((check) => ['build', 'test'].includes(check.kind) && !known.red.includes(commandLine(check)));
  const { results } = await checkAll(verifier, { ...old, choose }, shell);
  const texts = results
    .filter((result) => !result.ok && result.command.kind === 'test' && newFailures(result, known)?.length !== 0)
    .map(({ command, tests }) => {
      const line = commandLine(command);
      const failed = tests?.failed.filter((id) => !known.failing[line]?.includes(id)) ?? [];
      return `As they were before this change, the tests fail on its code: ${failed.length > 0 ? someOf(failed) : `\`${line}\``}`;
    });
  if (!shell.signal?.aborted) writeRecord(file, texts);
  return texts;
}
