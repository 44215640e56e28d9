import { join } from 'node:path';
import { type Document, isMap, isNode, isSeq, type Node, Pair, Scalar, YAMLMap, YAMLSeq } from 'yaml';
import { writeWhole } from '../system/write-file.ts';
import { oneLine } from '../text/plain.ts';
import type { Inference } from './inference.ts';
import { PLAN_FILE, type Plan } from './plan.ts';
import { inferenceRecord, readPlanFile, textOf } from './plan-file.ts';
import { isRunnable } from './runnable.ts';
import { storyTexts } from './story-text.ts';

const HEADER = ` What each story needs before it can start. Written by \`storyloop plan --infer\`, and yours to edit.
 Inferring again keeps your edits and comments. Delete an entry to have it inferred afresh.`;
const RECORDS_NOTE =
  ' Fingerprints that show which stories changed and which entries you edited. Leave them as they are.';
const EVIDENCE = /^ evidence: "[^"]*"/;
const MAX_EVIDENCE = 300;

/** Writes a checked output. `file` is relative to `dir`; `kept` are the stories whose edited entries stayed. */
export function saveInference(dir: string, plan: Plan, output: Inference): { file: string; kept: string[] } {
  const { document, entries } = readPlanFile(dir, plan.sprint.stories);
  if (!isMap(document.contents)) {
    document.contents = new YAMLMap();
    document.commentBefore ??= HEADER;
  }
  const needs = field(document, 'needs');
  const complexity = field(document, 'complexity');
  const records = field(document, 'inferred', RECORDS_NOTE);
  const recordOf = new Map(records.items.map((pair) => [textOf(pair.key), pair]));
  const proposals = new Map(output.stories.map((story) => [story.key, story]));
  const stories = plan.stories.filter(isRunnable);
  const texts = storyTexts(dir, stories);
  const kept: string[] = [];

  for (const { key, source } of stories) {
    const proposal = proposals.get(key);
    if (!proposal) continue;
    const [oldNeeds, oldComplexity] = [entries.needs.get(key), entries.complexity.get(key)];
    const [keepsNeeds, keepsComplexity] = [oldNeeds?.inferred === false, oldComplexity?.inferred === false];
    if (keepsNeeds || keepsComplexity) kept.push(key);
    const evidence = new Map(proposal.needs.map((need) => [need.key, need.evidence]));
    // Needs that the epics or the board declare would win anyway. An entry from before they did is kept up to date.
    const writesNeeds = !keepsNeeds && (oldNeeds !== undefined || source.kind === 'order' || source.kind === 'plan');
    if (writesNeeds) put(needs, key, oldNeeds?.pair, needsList(evidence));
    if (!keepsComplexity) put(complexity, key, oldComplexity?.pair, new Scalar(proposal.complexity));
    const record = inferenceRecord(
      texts.get(key) ?? '',
      writesNeeds ? [...evidence.keys()] : undefined,
      keepsComplexity ? undefined : proposal.complexity,
    );
    put(records, key, recordOf.get(key), new Scalar(record));
  }

  const onBoard = new Set<string | undefined>(plan.sprint.stories.map(({ key }) => key));
  const gone = new Set(entries.unmatched.filter(({ inferred }) => inferred).map(({ pair }) => pair));
  for (const pair of records.items) if (!onBoard.has(textOf(pair.key))) gone.add(pair);
  for (const map of [needs, complexity, records]) remove(map, gone);

  writeWhole(join(dir, PLAN_FILE), document.toString({ lineWidth: 0, flowCollectionPadding: false }));
  return { file: PLAN_FILE, kept };
}

function field(document: Document, name: string, note?: string): YAMLMap {
  const root = document.contents as YAMLMap;
  const pair = root.items.find(({ key }) => textOf(key) === name);
  const map = isMap(pair?.value) ? pair.value : new YAMLMap();
  if (!pair) {
    const key = Object.assign(new Scalar(name), { spaceBefore: root.items.length > 0, commentBefore: note });
    root.items.push(new Pair(key, map));
  } else if (pair.value !== map) {
    put(root, name, pair, map);
  }
  // Comments need lines of their own.
  root.flow = false;
  map.flow = false;
  return map;
}

function needsList(evidence: Map<string, string>): YAMLSeq {
  const list = new YAMLSeq();
  list.flow = evidence.size === 0;
  list.items = [...evidence].map(([key, words]) => {
    const quoted = [...oneLine(words).replaceAll('"', "'")].slice(0, MAX_EVIDENCE).join('');
    return Object.assign(new Scalar(key), { comment: ` evidence: "${quoted}"` });
  });
  return list;
}

/** The user's comments on a value that is replaced move above its key. */
function put(map: YAMLMap, key: string, pair: Pair | undefined, value: Node): void {
  if (!pair) {
    map.items.push(new Pair(new Scalar(key), value));
    return;
  }
  addComments(pair.key as Node, userComments(pair.value));
  pair.value = value;
}

function remove(map: YAMLMap, gone: Set<Pair>): void {
  const orphaned = map.items
    .filter((pair) => gone.has(pair))
    .flatMap(({ key, value }) => [key, value].flatMap(userComments));
  addComments(map, orphaned);
  map.items = map.items.filter((pair) => !gone.has(pair));
}

function userComments(node: unknown): string[] {
  if (!isNode(node)) return [];
  const own = [node.commentBefore, node.comment].flatMap((comment) => comment?.split('\n') ?? []);
  const inner = isSeq(node) ? node.items.flatMap(userComments) : [];
  return [...own.map((line) => line.replace(EVIDENCE, '')).filter((line) => line.trim() !== ''), ...inner];
}

function addComments(node: Node, lines: string[]): void {
  if (lines.length > 0) node.commentBefore = [node.commentBefore ?? [], lines].flat().join('\n');
}
