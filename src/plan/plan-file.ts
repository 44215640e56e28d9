import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Document, isMap, isScalar, isSeq, type Node, type Pair } from 'yaml';
import { canonicalId } from '../bmad/epics.ts';
import type { Complexity } from '../core/terms.ts';
import { readInput } from '../limits.ts';
import { type Problem, UserError } from '../problem.ts';
import { groupBy } from '../text/group-by.ts';
import { oneLine } from '../text/plain.ts';
import { didYouMean } from '../text/suggest.ts';
import { parseYaml } from '../text/yaml.ts';
import type { Story } from '../tracker/tracker.ts';
import { COMPLEXITIES } from './complexity.ts';
import { fingerprint } from './fingerprint.ts';
import { PLAN_FILE } from './plan.ts';

/** An `inferred` entry is still as inference wrote it. Any other is the user's. */
interface Entry {
  line: number;
  inferred: boolean;
  pair: Pair;
}

/** By story key. */
export interface PlanEntries {
  needs: Map<string, Entry & { needs: string[] }>;
  complexity: Map<string, Entry & { complexity: Complexity }>;
  /** The fingerprint of each story's text when it was inferred. */
  inferredFrom: Map<string, string>;
  /** Entries for stories that the board does not have. */
  unmatched: (Entry & { name: string })[];
}

const MOST_PROBLEMS = 20;
const FIELDS = ['needs', 'complexity', 'inferred'];

/** A missing file reads as an empty one. */
export function readPlanFile(dir: string, stories: readonly Story[]): { document: Document; entries: PlanEntries } {
  const path = join(dir, PLAN_FILE);
  const text = existsSync(path) ? readInput(path, 'plan file') : '';
  // In the failsafe schema every scalar is text, so story 2.10 stays apart from 2.1.
  const { document, lineAt } = parseYaml(text, PLAN_FILE, { schema: 'failsafe' });
  const lineOf = (node: unknown): number => lineAt((node as Node | null)?.range?.[0]);
  const problems: Problem[] = [];
  const complain = (node: unknown, message: string, fix: string): void => {
    problems.push({ file: PLAN_FILE, line: lineOf(node), message: oneLine(message), fix });
  };

  function pairsOf(node: unknown, what: string): Pair[] {
    if (isMap(node)) return node.items;
    if (node && textOf(node) !== '')
      complain(
        node,
        `${what} must be a map.`,
        'Write it as in `needs: {2.3: [2.1, 2.2]}` or `complexity: {2.3: high}`, with a plain space after each colon.',
      );
    return [];
  }

  const fields = new Map<string, Pair[]>();
  for (const { key, value } of pairsOf(document.contents, 'The plan')) {
    const name = textOf(key) ?? '';
    if (fields.has(name)) complain(key, `"${name}" is listed twice.`, 'Merge the two.');
    else if (FIELDS.includes(name)) fields.set(name, pairsOf(value, `"${name}"`));
    else
      complain(
        key,
        `Unknown field "${name}".${didYouMean(name, FIELDS)}`,
        'Put stories under `needs` or `complexity`.',
      );
  }

  const records = new Map(
    fields.get('inferred')?.map(({ key, value }) => [textOf(key) ?? '', textOf(value)?.split(' ') ?? []]),
  );
  const inferredFrom = new Map([...records].map(([key, [print = '']]) => [key, print]));
  const entries: PlanEntries = { needs: new Map(), complexity: new Map(), inferredFrom, unmatched: [] };
  const keyOf = keyFinder(stories);

  function add<Value>(
    map: Map<string, Entry & Value>,
    pair: Pair,
    value: Value,
    isAsInferred: (record: string[]) => boolean,
  ): void {
    const name = textOf(pair.key) ?? '';
    const key = keyOf(name);
    const entry = { pair, line: lineOf(pair.key), inferred: isAsInferred(records.get(name) ?? []) };
    if (key === undefined) entries.unmatched.push({ ...entry, name });
    else if (map.has(key)) complain(pair.key, `${key} is also on line ${map.get(key)?.line}.`, 'Keep one of the two.');
    else map.set(key, { ...entry, ...value });
  }

  for (const pair of fields.get('needs') ?? []) {
    const needs = (isSeq(pair.value) ? pair.value.items : [pair.value]).map(textOf);
    if (needs.every((need): need is string => Boolean(need))) {
      add(entries.needs, pair, { needs }, (record) => record[1] === needsPrint(needs));
    } else {
      complain(
        pair.key,
        `The needs of ${textOf(pair.key)} must be a list of stories.`,
        'Write [2.1, 2.2], or [] for none.',
      );
    }
  }
  for (const pair of fields.get('complexity') ?? []) {
    const complexity = COMPLEXITIES.find((each) => each === textOf(pair.value)?.toLowerCase());
    if (complexity) add(entries.complexity, pair, { complexity }, (record) => record[2] === complexity);
    else
      complain(
        pair.key,
        `The complexity of ${textOf(pair.key)} is not one that we know.`,
        'Write low, medium or high.',
      );
  }
  if (problems.length > 0) throw new UserError(problems.slice(0, MOST_PROBLEMS));
  return { document, entries };
}

/** What the `inferred` field keeps of a story, to tell later whether its text changed and whether the user edited it. */
export function inferenceRecord(
  text: string,
  needs: readonly string[] | undefined,
  complexity: Complexity | undefined,
): string {
  return [fingerprint(text), needs ? needsPrint(needs) : '-', complexity ?? '-'].join(' ');
}

export function textOf(node: unknown): string | undefined {
  return isScalar(node) ? String(node.value ?? '').trim() : undefined;
}

function needsPrint(needs: readonly string[]): string {
  return fingerprint(needs.toSorted().join(' '));
}

function keyFinder(stories: readonly Story[]): (name: string) => string | undefined {
  const keys = new Set(stories.map(({ key }) => key));
  const byKey = groupBy(stories, ({ key }) => canonicalId(key));
  const byNumber = groupBy(stories, ({ key, number }) => canonicalId(number ?? key));
  return (name) => {
    if (keys.has(name)) return name;
    const matches = byKey.get(canonicalId(name)) ?? byNumber.get(canonicalId(name));
    return matches?.length === 1 ? matches[0]?.key : undefined;
  };
}
