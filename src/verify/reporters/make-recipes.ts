import { basename, join, resolve } from 'node:path';
import { readIfPresent } from '../../system/read-file.ts';
import { MAKEFILES, parseMakefile, shellLineOf } from '../makefile.ts';
import type { Sequence } from './sequence.ts';

/** With these, a failed recipe does not stop the others, so any of them may be the cause of the exit code. */
const GOES_ON = /(^|\s)(-?[a-zA-Z]*[jki][a-zA-Z]*|--(jobs|keep-going|ignore-errors))(\s|\d|=|$)/;

/** What a call of make runs. It reads the makefile, because `make -n` would run parts of it. */
export function makeRecipes(
  [program = '', ...args]: string[],
  cwd: string,
  env: Record<string, string | undefined>,
): Sequence[] | undefined {
  if (!/^g?make$/.test(basename(program))) return undefined;
  const dir = args[0] === '-C' ? resolve(cwd, args[1] ?? '') : cwd;
  const words = args
    .slice(args[0] === '-C' ? 2 : 0)
    .filter((word) => !/^(-s|--silent|--no-print-directory)$/.test(word));
  const text = MAKEFILES.map((name) => readIfPresent(join(dir, name)))
    .find(Boolean)
    ?.toString();
  if (text === undefined || words.some((word) => word.startsWith('-'))) return undefined;
  // Make allows spaces before a rule, as inside a conditional. The runners of its branches cannot all report, so such a
  // run is not taken as complete.
  const lines = text.replaceAll('\r\n', '\n').replace(/^ +(?=\S)/gm, '');
  const { rules, variables } = parseMakefile(lines, { keepUnset: true });
  if (GOES_ON.test(`${env.MAKEFLAGS ?? ''} ${variables.get('MAKEFLAGS') ?? ''}`)) return undefined;

  const made = new Set<string>();
  const linesOf = (target: string): string[] => {
    const rule = rules.get(target);
    if (made.has(target)) return [];
    made.add(target);
    // A file, or a rule that is elsewhere. `:` stands for whatever that runs.
    if (!rule) return [':'];
    const recipe = rule.recipe.map(shellLineOf).filter((line) => /^[^#]/.test(line));
    // An included makefile may hold the recipe of a rule that has none here.
    const isElsewhere = recipe.length === 0 && /^[-s]?include /m.test(text);
    return [...rule.needs.flatMap(linesOf), ...(isElsewhere ? [':'] : recipe)];
  };
  return [{ dir, lines: words.filter((word) => !word.includes('=')).flatMap(linesOf) }];
}
