import { loadConfig } from '../config/load.ts';
import type { Repository } from '../git/repository.ts';
import { readDefinition, writeDefinition } from '../journal/definition.ts';
import type { RunPaths } from '../journal/paths.ts';
import { collecting, type Problem } from '../problem.ts';
import { someOf } from '../text/lists.ts';
import { findCopiedFiles } from '../worktree/copied-files.ts';

/**
 * Gives a run what the config's `copy` has gained since it began, and returns what to tell the user. Nothing is taken
 * away, so a secret that a worktree has had stays masked. The caller holds the repository's lock.
 */
export async function takeNewCopies(repo: Repository, run: RunPaths): Promise<Problem[]> {
  const problems: Problem[] = [];
  const config = await collecting(problems, () => loadConfig(run.projectDir));
  // The run has its own config, so a mistake in the file need not stop it.
  if (!config)
    return problems
      .slice(0, 1)
      .map((first) => ({ ...first, message: `${first.message} So "copy" was not read again.` }));
  const definition = readDefinition(run);
  const added = config.copy.filter((path) => !definition.config.copy.includes(path));
  if (added.length === 0) return [];
  // This refuses a path outside the repository, which must not be stored.
  await findCopiedFiles(repo, added);
  const copy = [...definition.config.copy, ...added];
  writeDefinition(run, { ...definition, config: { ...definition.config, copy } });
  return [{ message: `From now on the run also copies ${someOf(added)}.`, fix: '' }];
}
