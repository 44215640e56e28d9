import { stringify } from 'yaml';
import { indentOf } from '../../bmad/fields.ts';
import { encodeRaw, insertLines, type RawFile } from '../../bmad/lines.ts';
import { type Branch, linesBelow } from './outline.ts';
import type { Path } from './paths.ts';
import { placeOf } from './paths.ts';

/** A field to write, or with no key an item of a list. */
export interface NewChild {
  key: string | number | undefined;
  value: unknown;
}

/** The fields or items as the map or list that holds them. */
export function collect(children: NewChild[]): unknown {
  if (children.every(({ key }) => key === undefined)) return children.map(({ value }) => value);
  return new Map(children.map(({ key, value }) => [key, value]));
}

/** The file with new neighbours for `anchor`, one of the children of `parent`, written in brackets if that is. */
export function insertAfter(raw: RawFile, parent: Branch, anchor: Branch, added: NewChild[]): RawFile {
  if (parent.bracketEnd) {
    const { line, column } = parent.bracketEnd;
    const text = raw.lines[line - 1] ?? '';
    const inner = encodeRaw(inBrackets(collect(added)).slice(1, -1));
    return { ...raw, lines: raw.lines.with(line - 1, `${text.slice(0, column)}, ${inner}${text.slice(column)}`) };
  }
  const own = raw.lines[anchor.start.line - 1] ?? '';
  const indent = own.slice(0, indentOf(own)).padEnd(anchor.start.column);
  const lines = added
    .flatMap((each) => written(each, anchor.bracketEnd !== undefined))
    .map((line) => indent + encodeRaw(line));
  return insertLines(raw, lastLine(raw.lines, anchor), lines);
}

export function lastLine(lines: string[], { start, children, bracketEnd }: Branch): number {
  const last = bracketEnd ? undefined : children.at(-1);
  return Math.max(
    start.line + linesBelow(lines, start.line - 1, start.column).length,
    last ? lastLine(lines, last) : 0,
  );
}

function written(child: NewChild, isBracketed: boolean): string[] {
  if (!isBracketed)
    return stringify(collect([child]), { lineWidth: 0 })
      .trimEnd()
      .split('\n');
  return [`${child.key === undefined ? '-' : `${inBrackets(child.key)}:`} ${inBrackets(child.value)}`];
}

function inBrackets(value: unknown): string {
  return stringify(value, {
    collectionStyle: 'flow',
    flowCollectionPadding: false,
    lineWidth: 0,
    blockQuote: false,
    doubleQuotedAsJSON: true,
  }).trim();
}

export function insertAfterEntry(raw: RawFile, path: Path, added: NewChild[]): RawFile {
  const { parent, anchor } = placeOf(path);
  return insertAfter(raw, parent, anchor, added);
}
