/** In the order in which make looks for them. */
export const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];
const RULE = /^([^\s:=#][^:=#]*)::?(?![:=])([^#;]*)(?:;(.*))?/;
const VARIABLE = /^ *(?:export +|override +)?([\w.-]+)\s*([:?+]{0,2})=\s*([^#]*)/;
const MOST_NESTING = 5;
const LONGEST_LINE = 20_000;

export interface Rule {
  needs: string[];
  recipe: string[];
}

export interface Makefile {
  /** By their targets, with variables filled in. */
  rules: Map<string, Rule>;
  variables: Map<string, string>;
}

/** Every branch of a conditional is read. A variable that the file does not set is empty, unless `keepUnset` leaves it as written. */
export function parseMakefile(text: string, { keepUnset = false } = {}): Makefile {
  const lines = text
    .replace(/\\\n\s*/g, ' ')
    .replace(/^define\b[\s\S]*?^endef\b/gm, '')
    .split('\n');
  const variables = variablesIn(lines);
  const fill = (line: string): string => expand(line, variables, keepUnset).replaceAll('$$', '$');
  const rules = new Map<string, Rule>();
  let current: Rule[] = [];
  for (const line of lines) {
    if (line.startsWith('\t')) for (const { recipe } of current) recipe.push(fill(line.trim()));
    const [, targets, needs = '', inline] = (!VARIABLE.test(line) && RULE.exec(line)) || [];
    if (targets === undefined || needs.includes('=')) continue;
    current = makeWords(fill(targets)).map((target) => {
      const rule = rules.get(target) ?? { needs: [], recipe: [] };
      rule.needs.push(...makeWords(fill(needs)));
      if (inline) rule.recipe.push(fill(inline.trim()));
      rules.set(target, rule);
      return rule;
    });
  }
  return { rules, variables };
}

export function makeWords(text: string): string[] {
  return text.split(/[\s|]+/).filter(Boolean);
}

/** A line of a recipe as the shell gets it, without the marks that tell make how to run it. */
export function shellLineOf(line: string): string {
  return line.replace(/^[@+\s-]+/, '');
}

function variablesIn(lines: string[]): Map<string, string> {
  const variables = new Map([['MAKE', 'make']]);
  for (const [, name = '', operator, value = ''] of lines.map((line) => VARIABLE.exec(line) ?? [])) {
    if (operator === '?' && variables.has(name)) continue;
    const earlier = variables.get(name) ?? '';
    // `FLAGS := $(FLAGS) -v` is another way to append.
    variables.set(
      name,
      (operator === '+' ? `${earlier} ${value}` : value.replaceAll(`$(${name})`, () => earlier)).trim(),
    );
  }
  return variables;
}

function expand(text: string, variables: Map<string, string>, keepUnset: boolean, depth = 0): string {
  const unset = (written: string, name: string): string => (keepUnset ? written : name === 'CURDIR' ? '.' : '');
  const filled = text
    .replace(/(?<!\$)\$[({]([\w.-]+)[)}]/g, (written, name) => variables.get(name) ?? unset(written, name))
    .slice(0, LONGEST_LINE);
  return filled === text || depth === MOST_NESTING ? filled : expand(filled, variables, keepUnset, depth + 1);
}
