import { existsSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { splitNul, tryGit } from '../git/git.ts';
import type { RunPaths } from '../journal/paths.ts';
import { readRecord } from '../system/read-file.ts';
import { writeRecord } from '../system/write-file.ts';
import type { Tracker } from '../tracker/tracker.ts';
/** The run's copies: as its landings have left them, and as they were when last in step with the user's. */
export function artifactCopies(run: RunPaths): { tip: string; base: string } {
  return { tip: join(run.dir, 'artifacts', 'tip'), base: join(run.dir, 'artifacts', 'base') };
}

export function listCopies(dir: string): string[] {
  return existsSync(dir) ? globSync('**', { cwd: dir, dot: true }) : [];
}

export function carriesBoard({ run, tracker }: { run: RunPaths; tracker: Tracker | undefined }): boolean {
  return tracker !== undefined && existsSync(join(artifactCopies(run).tip, tracker.layout.board));
}

/**
 * The ignored artifacts that the run carries as copies. They are never committed, whatever a story does to the ignore
 * rules. A folder that was ignored as a whole is listed with a slash at its end.
 */
export function carriedPaths({ run }: { run: RunPaths }): string[] {
  const folders = readRecord<string[]>(foldersFile(run)) ?? [];
  const files = listCopies(artifactCopies(run).tip);
  return [...folders, ...files.filter((path) => !folders.some((folder) => path.startsWith(folder)))];
}

/** Notes, once, which of the sprint's folders the user's checkout ignores. */
export async function noteIgnoredFolders(run: RunPaths, { layout, isArtifact }: Tracker): Promise<void> {
  if (existsSync(foldersFile(run))) return;
  const samples = [layout.storiesDir, layout.planningDir].map((folder) => `${folder}/any.file`).filter(isArtifact);
  const { out } = await tryGit(run.projectDir, ['check-ignore', '-z', '--stdin'], { input: samples.join('\0') });
  const folders = splitNul(out).map((sample) => `${dirname(sample)}/`);
  if (folders.length > 0) mkdirSync(artifactCopies(run).tip, { recursive: true });
  writeRecord(foldersFile(run), folders);
}

function foldersFile({ dir }: RunPaths): string {
  return join(dir, 'ignored-folders.json');
}
