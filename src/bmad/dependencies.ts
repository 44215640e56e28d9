import { parseBlocked, parseReferences, type Reference } from './dependencies-references.ts';
import { type Line, withoutMarkup } from './epics-markdown.ts';

/** What a story's section says that it needs. No references means "None". */
export interface Declaration {
  line: number;
  references: Reference[];
}

const LABELS =
  'pre-?requisites?|pre-?reqs?|depends[ _-]on|(?:story )?dependenc(?:y|ies)|blocked by|d[eé]pendances?|pr[eé]-?requis|dependencias|abhängigkeiten|voraussetzungen|依赖|前置条件';
/** Bullets, emphasis and emoji. A word before the label changes its meaning, as in "External dependencies". */
const ORNAMENT = '[^a-z\\d\\u00c0-\\u1fff\\u3040-\\ud7ff]{0,12}';
const HAS_LABEL = new RegExp(`(?:^| \\| )${ORNAMENT}(?:${LABELS.replaceAll(' ', '\\s')})`, 'i');
const LABELLED = new RegExp(`^${ORNAMENT}(?:${LABELS})(?: ?[:：](.*)|$)`, 'i');
const BLOCKS_LABELS = '(?:un)?blocks|blocking|(?:required|needed) by|prerequisite (?:for|of)';
/** It may begin a line, or follow the story's own needs: `Depends on: 1.1. Blocks: 1.3`. */
const BLOCKS = new RegExp(
  `(?:^|[|.;,:)] )${ORNAMENT}(?:${BLOCKS_LABELS})(?: ?[:：](.*)|$| (?=stor|epic|\\d)(.*))`,
  'i',
);
const OWN_NEEDS = new RegExp(` \\| |\\b(?:${LABELS})`, 'i');
const ANY_LABEL = new RegExp(`${BLOCKS_LABELS}|${LABELS}`.replaceAll(' ', '\\s'), 'gi');
const HAS_BLOCKS = new RegExp(BLOCKS_LABELS, 'i');
const LIST_MARK = /^(?:[-*+•]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s)?/;
const OTHER_FIELD = /^(?:\*\*[^*]{1,60}(?:[:：]\*\*|\*\*\s?[:：])|[\p{L} ]{1,40}[:：])/u;
const UNFINISHED = /(?:[,&+]|\band|\bstor(?:y|ies))$/i;

/** Undefined where nothing is declared, or only in prose that names no story: neither means independent. */
export function findDeclaration(body: readonly Line[]): Declaration | undefined {
  const found: { line: number; references: Reference[] | undefined }[] = [];
  for (let index = 0; index < body.length; index++) {
    const line = body[index] as Line;
    const value = labelledValue(line.text);
    if (value === undefined) continue;
    const { items, last } = readItems(body, index, value);
    found.push({ line: line.number, references: parseReferences(items.map((item) => labelledValue(item) ?? item)) });
    index = last;
  }
  const first = found.find(({ references }) => references?.length);
  if (first) return { line: first.line, references: found.flatMap(({ references }) => references ?? []) };
  return found[0] && found.every(({ references }) => references) ? { line: found[0].line, references: [] } : undefined;
}

/** The stories that a section says must wait for its own. */
export function findBlocks(body: readonly Line[]): Declaration | undefined {
  const found: Declaration[] = [];
  for (let index = 0; index < body.length; index++) {
    const line = body[index] as Line;
    const value = blocksValue(line.text);
    if (value === undefined) continue;
    const { items, last } = readItems(body, index, value);
    found.push({ line: line.number, references: parseBlocked(items) });
    index = last;
  }
  const first = found.find(({ references }) => references.length > 0);
  return first && { line: first.line, references: found.flatMap(({ references }) => references) };
}

/**
 * Keeps a line from declaring needs, by writing each label's first letter as a character reference. It looks the
 * same.
 */
export function withoutLabels(line: string): string {
  if (labelledValue(line.trim()) === undefined && blocksValue(line.trim()) === undefined) return line;
  return line.replace(ANY_LABEL, (label) => `&#${label.charCodeAt(0)};${label.slice(1)}`);
}

function blocksValue(text: string): string | undefined {
  const match = HAS_BLOCKS.test(text) ? BLOCKS.exec(withoutMarkup(text)) : null;
  return match ? (match[1] ?? match[2] ?? '').split(OWN_NEEDS, 1)[0]?.trim() : undefined;
}

/** The field may share its line with others: `**Size:** M | **Depends on:** 1.1`. */
function labelledValue(text: string): string | undefined {
  if (!HAS_LABEL.test(text)) return undefined;
  const field = text.split(' | ').find((part) => HAS_LABEL.test(part));
  if (field === undefined) return undefined;
  const match = LABELLED.exec(withoutMarkup(field));
  return match ? (match[1] ?? '').trim() : undefined;
}

/** The value on the label's line, with the list below it and the lines that it wraps onto. */
function readItems(body: readonly Line[], start: number, value: string): { items: string[]; last: number } {
  const label = body[start] as Line;
  const outerIndent = LIST_MARK.test(label.text) ? label.indent : -1;
  const items = value === '' ? [] : [[value]];
  let last = start;
  let blocksIndent = Infinity;
  for (let index = start + 1; index < body.length; index++) {
    const { text, level, indent, number } = body[index] as Line;
    const adjacent = number === (body[last] as Line).number + 1;
    const current = items.at(-1);
    if (level > 0) break;
    if (LIST_MARK.test(text)) {
      if (indent <= outerIndent || (value !== '' && !adjacent)) break;
      // An item "Blocks:" and the list below it name stories that wait, not stories that are needed.
      if (indent <= blocksIndent) blocksIndent = blocksValue(text) === '' ? indent : Infinity;
      if (indent < blocksIndent) items.push([withoutMarkup(text.replace(LIST_MARK, ''))]);
    } else if (adjacent && current && UNFINISHED.test(current.at(-1) ?? '')) {
      current.push(withoutMarkup(text));
    } else if (OTHER_FIELD.test(text)) {
      break;
    } else if (!current || (adjacent && /^(?:and |stor(?:y|ies) \d|epics? \d|\d+\.\d)/i.test(text))) {
      items.push([withoutMarkup(text)]);
    } else {
      break;
    }
    last = index;
  }
  return { items: items.map((parts) => parts.join(' ')), last };
}
