import { shellWord } from '../../../text/plain.ts';
import { MAKEFILES, makeWords, parseMakefile, type Rule, shellLineOf } from '../../makefile.ts';
import { cached, type Project, readFirst, resolve } from '../project.ts';
import { kindOfName } from '../tools.ts';
import { asItIs, type Body, type Expansion } from './call.ts';
import { operands, optionValues } from './words.ts';

export const UP_TO_DATE = 'make takes a file or folder of that name for the finished target, and does nothing';

const VALUED = /^(-[Cfjl]|--(directory|file))$/;

export const rulesOf = cached((project, dir): Map<string, Rule> => {
  const text = readFirst(project, dir, MAKEFILES).replace(/^-?include +(.*)/gm, (_, paths: string) =>
    makeWords(paths)
      .map((path) => project.read(dir, path))
      .join('\n'),
  );
  return parseMakefile(text).rules;
});

export function expandMake(project: Project, from: string, [program = '', ...args]: string[]): Expansion | undefined {
  if (!/^g?make$/.test(program) || optionValues(args, /^(-f|--file)$/).length > 0) return undefined;
  const dir = resolve(from, optionValues(args, /^(-C|--directory)$/)[0] ?? '.');
  const rules = rulesOf(project, dir);
  const given = operands(args, VALUED).filter((word) => !word.includes('='));
  const targets = given.length > 0 ? given : [...rules.keys()].filter((target) => !/^\.|%/.test(target)).slice(0, 1);
  const isForced = args.some((word) => /^(-B|--always-make)$/.test(word));
  const callOf = (target: string): Body => ({
    dir,
    text: `make ${isForced ? '-B ' : ''}${shellWord(target)}`,
    standalone: asItIs,
  });
  const [name = 'all', ...others] = targets;
  if (others.length > 0) return { name: '', bodies: targets.map(callOf) };

  const rule = rules.get(name);
  // A pattern, or a file that is included but not tracked, may still supply it. Then it is a program like any other.
  if (!rule) return rules.has('%') ? undefined : { name, bodies: [], fault: `the Makefile has no rule \`${name}\`` };
  const recipe = rule.recipe.map((line) => ({
    dir,
    text: shellLineOf(line).replace(/\bmake /g, isForced ? 'make -B ' : '$&'),
    mayFail: /^[@+\s]*-/.test(line),
  }));
  const bodies = [...rule.needs.filter((need) => rules.has(need)).map(callOf), ...recipe.map(withOwnCalls)];
  const isPhony = rules.get('.PHONY')?.needs.includes(name);
  // Any other target that exists is a product, which make is right to leave alone.
  const exists =
    !/[./]/.test(name) && kindOfName(name) && (project.hasFolder(resolve(dir, name)) || project.has(dir, name));
  return { name, bodies, fault: exists && !isPhony && !isForced && rule.recipe.length > 0 ? UP_TO_DATE : undefined };
}

/** A line of a recipe may rest on the Makefile's variables, unless all it does is to call another script. */
function withOwnCalls(body: Body): Body {
  return /^(cd [\w./-]+ && )?(make|npm|pnpm|yarn) [^$&;|]*$/.test(body.text) ? { ...body, standalone: asItIs } : body;
}
