import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { RunState } from '../core/state.ts';
import { type Definition, readDefinition } from '../journal/definition.ts';
import { isQuery, type RunPaths, runPaths, runsDir } from '../journal/paths.ts';
import { readJournal } from '../journal/read.ts';
import { unlessDamaged } from '../problem.ts';

/** A run of storyloop's own, which is not listed. */
export interface OwnRun {
  run: RunPaths;
  state: RunState;
  definition: Definition;
}

/** Older runs are not read, because their answers have been used or are out of date. */
const MOST_READ = 20;

/** The latest of those with this name, newest first. */
export function findOwnRuns(projectDir: string, name: string, most = MOST_READ): OwnRun[] {
  const folder = join(runsDir(projectDir), 'queries');
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((id) => isQuery(id) && id.startsWith(`${name}-`))
    .sort()
    .reverse()
    .map((id) => runPaths(projectDir, id, 'queries'))
    .filter(({ journal }) => existsSync(journal))
    .slice(0, most)
    .flatMap(
      (run) =>
        unlessDamaged(() => ({ run, state: readJournal(run.journal).state, definition: readDefinition(run) })) ?? [],
    );
}
