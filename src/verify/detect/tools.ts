import type { CheckKind } from './commands.ts';
import { type Call, memoized, programsOf } from './scripts/call.ts';

export const KINDS: CheckKind[] = ['format', 'lint', 'types', 'build', 'test'];

/** Programs that check, by the start of their command line. The first match wins. */
const TOOLS: [CheckKind, RegExp][] = [
  [
    'test',
    /^(jest|vitest|mocha|_mocha|ava|jasmine|tap|uvu|pytest|py\.test|unittest|tox|nox|gotestsum|ctest|rspec|phpunit|bats)( |$)/,
  ],
  ['test', /^(bun|deno|go|dotnet|flutter|dart|ng|react-scripts|craco|playwright|swift|mix) test( |$)/],
  [
    'test',
    /^(cargo (\+\S+ )?(test|nextest|llvm-cov|tarpaulin)|karma|cypress|(node|tsx)( \S+)* --test|python\S* \S*manage\.py test)( |$)/,
  ],
  ['build', /^(mvn|gradle) .*(-DskipTests|-Dmaven\.test\.skip|-x test)/],
  [
    'test',
    /^(mvn( \S+)* (test|verify|package|install)|gradle( \S+)* \S*(?<![a-zA-Z])(test(\w*UnitTest)?|check|build))( |$)/,
  ],
  [
    'format',
    /^(prettier|dprint|black|isort|gofmt|gofumpt|goimports|(biome|ruff|dart|dotnet|nx) format|(cargo (\+\S+ )?|deno |go )fmt)\b/,
  ],
  ['format', /^(mvn|gradle) .*\bspotless:?check/i],
  [
    'lint',
    /^(eslint|oxlint|xo|standard|stylelint|markdownlint(-cli2)?|knip|depcruise|biome|ruff|flake8|pylint|lint-imports|shellcheck)( |$)/,
  ],
  [
    'lint',
    /^((next|ng|expo|deno) lint|go vet|golangci-lint|staticcheck|cargo (\+\S+ )?clippy|(flutter|dart) analyze)( |$)/,
  ],
  ['lint', /^(mvn|gradle) .*\b((checkstyle|pmd|spotbugs):check|ktlintCheck|detekt|checkstyleMain|lint)( |$)/],
  [
    'types',
    /^(tsc|tsgo|vue-tsc|svelte-check|mypy|(based)?pyright|(astro|ty|deno|cargo|pyrefly) check|nux[ti] typecheck)( |$)/,
  ],
  ['build', /^((vite|next|ng|nest|nuxt|astro|react-scripts|go|cargo|dotnet) build|tsup|webpack|rollup|esbuild)( |$)/],
  ['build', /^(mvn( \S+)* (test-)?compile|gradle( \S+)* (classes|assemble))( |$)/],
];

/** Programs that check nothing, whatever the script that they stand in is called. */
const UTILITY =
  /^(echo|printf|exit|true|false|:|test|\[|set|export|source|\.|trap|command|which|type|sleep|rm|rimraf|del|mkdir|mkdirp|cp|mv|ln|touch|chmod|cat|tee|tail|head|grep|awk|sed|sort|wc|tr|cut|ls|find|pwd|dirname|date|shell|git|shx|copyfiles|cpy|husky|venv|virtualenv|pip3?|npm|pnpm|yarn|uv|poetry|prisma|svelte-kit|coverage|go (tool|env|mod|list|generate)|bun install)( |$)| --version$/;

/** What the words of a script's name say it does. The first match wins. */
const NAMES: [CheckKind, RegExp][] = [
  ['types', /\b(type[ ]?check(ing)?|types?|tsc|mypy|pyright)\b/],
  ['build', /\b(build|compile)\b/],
  ['lint', /\b(lint|eslint|vet|clippy|analy[sz]e)\b/],
  ['format', /\b(format|fmt|prettier)\b/],
  ['test', /\b(tests?|unit|specs?|e2e)\b/],
  // A bare `check` may be anything, the whole of CI too, so only the tools in it count.
  ['lint', /\w (check|validate|verify)\b|\b(check|validate|verify) \w/],
];

export function kindOfName(name: string): CheckKind | undefined {
  const words = name.toLowerCase().replace(/[^a-z0-9]+/g, ' ');
  return NAMES.find(([, pattern]) => pattern.test(words))?.[0];
}

/** The kind of a program that is known for what it is. */
export const kindOfTool = memoized(({ words, callers }): CheckKind | undefined => {
  const line = words.join(' ');
  const kind = TOOLS.find(([, pattern]) => pattern.test(line))?.[0];
  const emits = /^tsc\b/.test(line) && !/--noEmit/.test(line) && kindOfCallers(callers) !== 'types';
  return emits && callers.length > 0 ? 'build' : kind;
});

/** What a program checks. One that is not known is taken to do what its script is named for. */
export const kindOfProgram = memoized((program): CheckKind | undefined => {
  if (/ --version$/.test(program.text)) return undefined;
  return kindOfTool(program) ?? (isUtility(program) ? undefined : kindOfCallers(program.callers));
});

function isUtility({ words, asserts }: Call): boolean {
  return !asserts && UTILITY.test(words.join(' '));
}

/** Beside a real tool, `test -d x` only prepares for it. In a script with no such tool, it is the check. */
export function markAssertions(programs: Call[]): void {
  if (!programs.every(isUtility) || !programs.some(({ words }) => /^(test|\[|grep|false)$/.test(words[0] ?? '')))
    return;
  for (const program of programs) program.asserts = /^(test|\[|grep|false|exit)$/.test(program.words[0] ?? '');
}

/** A hook, such as `pretest`, prepares for its script and is not of its kind. */
function kindOfCallers(callers: string[]): CheckKind | undefined {
  if (/^(pre|post)(test|lint|build)/.test(callers.at(-1) ?? '')) return undefined;
  return callers.map(kindOfName).findLast(Boolean);
}

/** Of the kinds of check that a call runs, the one that comes last in KINDS. */
export const kindOf = memoized((call): CheckKind | undefined => {
  const kinds = new Set(programsOf(call).map(kindOfProgram));
  return KINDS.findLast((kind) => kinds.has(kind));
});
