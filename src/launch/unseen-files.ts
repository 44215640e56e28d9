import { join } from 'node:path';
import type { Step } from '../loop/loop.ts';
import type { Problem } from '../problem.ts';
import { statIfPresent } from '../system/read-file.ts';
import { count, someOf } from '../text/lists.ts';
import { isGlob, isWithin, pathMatcher, pathsNamedIn } from '../text/path-patterns.ts';
import { shellWord } from '../text/plain.ts';
import { isEnvFile } from '../worktree/copied-files.ts';
import type { Checkout } from './inputs.ts';

const MOST_NAMED = 8;

/** A step file or a script, and all of its text that an agent or a shell is given. */
export interface Instructions {
  file: string;
  text: string;
  /** A sprint goes on while the user works, so for its steps an uncommitted file is only worth a note. */
  isOfSprint: boolean;
}

export function instructionsOf(step: Step): string {
  return [step.body, step.run ?? '', JSON.stringify(step.gate.map(({ args }) => args))].join('\n');
}

/**
 * Agents work on the last commit and the inputs. Other uncommitted files are a problem if the instructions name them,
 * and else a note. `given` is what reaches the worktree in some other way.
 */
export function checkUnseen(
  checkout: Checkout,
  instructions: Instructions[],
  given: (path: string) => boolean,
): { problems: Problem[]; notices: Problem[] } {
  const unseen = checkout.uncommitted.filter((path) => !given(path) && !isEnvFile(path));
  const [problems, notices]: [Problem[], Problem[]] = [[], []];
  const told = new Set<string>();
  for (const { file, text, isOfSprint } of instructions) {
    const words = pathsNamedIn(text);
    const matches = pathMatcher(words.filter(isGlob));
    const named = unseen.filter(
      (path) => !told.has(path) && (words.includes(path) || matches(path) || hasSpacedName(text, path)),
    );
    const ignored = words.filter((word) => !told.has(word) && !given(word) && isIgnored(checkout, word));
    for (const path of [...named, ...ignored]) told.add(path);
    if (named.length > 0) {
      const message = `It names ${someOf(named, MOST_NAMED)}, which agents would not see as you do: they work on your last commit.`;
      (isOfSprint ? notices : problems).push({ file, message, fix: remedy(named, 'Commit that, or take it as it is') });
    }
    if (ignored.length > 0) {
      const message = `It names ${someOf(ignored, MOST_NAMED)}, which git ignores, so agents will not get your copy.`;
      notices.push({ file, message, fix: remedy(ignored, 'If they need it') });
    }
  }
  const others = instructions.some(({ isOfSprint }) => !isOfSprint) ? unseen.filter((path) => !told.has(path)) : [];
  if (others.length > 0) {
    const message = `Agents work on your last commit, and will not see the uncommitted changes in ${count(others.length, 'file')}: ${someOf(others, MOST_NAMED)}.`;
    notices.push({ message, fix: remedy(others, 'If they should') });
  }
  return { problems, notices };
}

function hasSpacedName(text: string, path: string): boolean {
  return path.includes(' ') && text.includes(path);
}

function isIgnored({ dir, tracked, uncommitted }: Checkout, word: string): boolean {
  if (/^(\.git|\.storyloop|node_modules)(\/|$)/.test(word) || isEnvFile(word)) return false;
  if (!statIfPresent(join(dir, word))) return false;
  return ![...tracked, ...uncommitted].some((path) => isWithin(path, word));
}

function remedy(paths: string[], start: string): string {
  const patterns = paths.length > MOST_NAMED ? ['.'] : paths;
  const flags = patterns.map((pattern) => `--input ${shellWord(pattern)}`).join(' ');
  return `${start}: add ${flags}, or list it under "inputs".`;
}
