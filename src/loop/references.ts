import type { Template } from 'liquidjs';
import type { Problem } from '../problem.ts';
import { didYouMean } from '../text/suggest.ts';
import { liquid, liquidLibrary } from './liquid.ts';
import type { Step } from './loop.ts';
import { conditionTemplate, parse } from './render.ts';

/** A variable that a template names, up to its first computed part. `line` counts from the template's start. */
export interface Reference {
  path: string[];
  line: number;
}

export function referencesIn(template: string): Reference[] {
  return analyze(parse(template));
}

/** Where a step prints `root.<name>` for one of these names whatever happens: outside any tag, with no default, and not in its `when`. */
export function requiredBy(step: Step, root: 'skills' | 'steps', names: string[]): { name: string; line: number }[] {
  if (step.kind === 'command' || !names.some((name) => mayName(step.body, root, name))) return [];
  const under = (references: Reference[]): { name: string; line: number }[] =>
    references.flatMap(({ path: [first, name], line }) => (first === root && name ? [{ name, line }] : []));
  const guarded = step.when ? under(referencesIn(conditionTemplate(step.when))).map(({ name }) => name) : [];
  const printed = parse(step.body).filter(
    (part) => part instanceof liquidLibrary().Output && part.value.filters[0]?.name !== 'default',
  );
  return under(analyze(printed)).filter(({ name }) => names.includes(name) && !guarded.includes(name));
}

/** Why a template does not parse. `line` counts from its start. */
export function syntaxProblem(template: string): Problem | undefined {
  const failure = parseFailure(template);
  return failure && describeFailure(failure);
}

interface ParseFailure {
  line: number | undefined;
  reason: string;
  /** Set if the failure is a filter that Liquid does not have. */
  filter: string | undefined;
}

function parseFailure(template: string): ParseFailure | undefined {
  try {
    parse(template);
    return undefined;
  } catch (error) {
    const line = error instanceof liquidLibrary().LiquidError ? error.token.getPosition()[0] : 1;
    const reason = (error as Error).message.replace(/, line:\d+, col:\d+$/, '').slice(0, 200);
    return { line, reason, filter: /^undefined filter: (.*)/.exec(reason)?.[1] };
  }
}

function describeFailure({ line, reason, filter }: ParseFailure): Problem {
  if (filter === undefined) {
    return {
      line,
      message: `The template is not valid Liquid: ${reason}.`,
      fix: 'Correct the tag. Text that holds {{ or {% goes between {% raw %} and {% endraw %}.',
    };
  }
  return {
    line,
    message: `Unknown filter "${filter}".${didYouMean(filter, Object.keys(liquid().filters))}`,
    fix: "Use one of Liquid's filters, such as default, join or json.",
  };
}

export function conditionProblem(condition: string): Problem | undefined {
  const malformed = {
    message: `"${condition}" is not a Liquid condition.`,
    fix: 'Write it without braces, with ==, !=, <, >, contains, and, or, not; such as: story.status == "backlog".',
  };
  if (/\{\{|\{%|%\}/.test(condition)) return malformed;
  const failure = parseFailure(conditionTemplate(condition));
  if (failure) return failure.filter === undefined ? malformed : describeFailure(failure);
  // Liquid accepts `a b` and `a ==`, and gives them a value.
  const { TypeGuards, Value } = liquidLibrary();
  let operands = 0;
  for (const token of new Value(condition, liquid()).initial.postfix) {
    if (!TypeGuards.isOperatorToken(token)) operands++;
    else if (token.operator !== 'not') operands--;
  }
  return operands === 1 ? undefined : malformed;
}

function analyze(templates: Template[]): Reference[] {
  const { globals } = liquid().analyzeSync(templates, { partials: false });
  return Object.values(globals)
    .flat()
    .map(({ segments, location }) => {
      const computed = segments.findIndex((segment) => typeof segment === 'object');
      return { path: segments.slice(0, computed < 0 ? undefined : computed).map(String), line: location.row };
    });
}

/** A quick look that spares most steps the parsing. It covers `root.name` and `root["name"]`. */
function mayName(template: string, root: string, name: string): boolean {
  return [...template.matchAll(new RegExp(`${root}[\\s.["']+`, 'g'))].some(({ 0: lead, index }) =>
    template.startsWith(name, index + lead.length),
  );
}
