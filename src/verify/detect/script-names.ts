import type { Candidate } from './ecosystem.ts';
import { NOT_ASKED_FOR } from './reasons.ts';

/** The usual names of each check, the best first, with `-`, `_` and `:` taken as the same. */
const TESTS = [
  'test',
  'tests',
  'test:ci',
  'test:run',
  'test:once',
  'test:unit',
  'unit:test',
  'unit:tests',
  'unit',
  'test:short',
];
const OTHERS = [
  [
    'typecheck',
    'type:check',
    'check:types',
    'types:check',
    'types',
    'test:types',
    'lint:types',
    'check:type',
    'ts:check',
    'tsc',
    'mypy',
  ],
  ['lint:check', 'lint:ci', 'lint', 'check:lint', 'eslint', 'clippy'],
  ['vet'],
  [
    'format:check',
    'fmt:check',
    'check:format',
    'check:fmt',
    'prettier:check',
    'lint:format',
    'format',
    'fmt',
    'prettier',
  ],
  ['build', 'compile'],
  ['check'],
];
const FURTHER = /^(e2e|(test|e2e):\w+)$/;
/** Another way to run the same tests, or no tests at all. */
const VARIANT =
  /:(watch|ui|debug|headed|open|cov|coverage|report|update|verbose|changed|staged|all|setup|clean|install|compile|build)\b/;
const NEEDS_MORE = /integration|e2e|live|smoke|perf|load|bench|stress|acceptance|visual|manual|prod|real/;

/** The checks among a folder's scripts, rules or tasks. */
export function candidatesByName(dir: string, names: string[], command: (name: string) => string): Candidate[] {
  const spelled = (name: string): string => name.toLowerCase().replace(/[-_]/g, ':');
  const usual = [TESTS, ...OTHERS].map((group) =>
    group.flatMap((wanted) => names.filter((name) => spelled(name) === wanted)),
  );
  const further = names.filter(
    (name) => FURTHER.test(spelled(name)) && !VARIANT.test(spelled(name)) && !usual.flat().includes(name),
  );
  return [
    ...usual
      .filter((group) => group.length > 0)
      .map((group): Candidate => ({ dir, runs: group.map(command), source: 'script' })),
    ...further.map(
      (name): Candidate => ({
        dir,
        runs: [command(name)],
        source: 'further',
        objection: NEEDS_MORE.test(name) ? NOT_ASKED_FOR : undefined,
      }),
    ),
  ];
}
