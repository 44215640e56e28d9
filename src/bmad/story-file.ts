import { unlessDamaged } from '../problem.ts';
import { splitFrontMatter } from '../text/front-matter.ts';
import { readYaml } from '../text/yaml.ts';
import { topFields } from './fields.ts';
import { splitLines } from './lines.ts';

export interface Checkbox {
  /** Without emphasis, extra blanks and the deferral, so that it names the task across edits. */
  text: string;
  done: boolean;
  /** The reason given for leaving it open. */
  deferred?: string;
  line: number;
}

/** Past this, front matter is read line by line: the YAML parser is not linear on every input. */
const MOST_YAML_CHARACTERS = 64 * 1024;

/** A commit such as `0123e45` looks like a number. */
const COMMIT_KEYS = ['baseline_commit', 'baseline_revision', 'final_revision'];

const CHECKBOX =
  /^[ \t>]*(?:(?:[-*+•–]|\d{1,9}[.)])[ \t]*){1,3}\[(?: {0,3}([xX✓✔]) {0,3}\](?![(:])| {1,3}\](?![(:])|[~/-]?\](?=[ \t]|$))[ \t]*/;

/** The checkboxes outside fenced code. */
export function readTasks(text: string): Checkbox[] {
  const lines = withoutCode(text);
  return lines.flatMap((line, index) => {
    const box = CHECKBOX.exec(line);
    if (!box) return [];
    const done = box[1] !== undefined;
    const own = splitDeferral(line.slice(box[0].length));
    const whole = own.reason
      ? own
      : splitDeferral([line.slice(box[0].length), ...wrappedAfter(lines, index)].join(' '));
    const name = whole.text.length < own.text.length ? whole.text : own.text;
    return [{ text: name, done, ...(!done && whole.reason ? { deferred: whole.reason } : {}), line: index + 1 }];
  });
}

/** The status as it is written: the front matter's, else that of the first Status line, table row or heading. */
export function writtenStatus(text: string): string | undefined {
  const { status } = readFrontMatter(text);
  return typeof status === 'string' && status.trim() !== '' ? status : statusInBody(withoutCode(text))?.text;
}

/** Nothing in it is executed. Broken YAML still gives its plain fields, as text. */
export function readFrontMatter(text: string): Record<string, unknown> {
  const { fields = '' } = splitFrontMatter(text) ?? {};
  return parseMap(fields) ?? topFields(fields);
}

function parseMap(source: string): Record<string, unknown> | undefined {
  if (source.length > MOST_YAML_CHARACTERS) return undefined;
  const value = unlessDamaged(() => readYaml(source, 'front matter', { textKeys: COMMIT_KEYS, foreign: true }).value);
  return value && typeof value === 'object' && !Array.isArray(value) ? { ...value } : undefined;
}

/** Every line, with the front matter emptied. Each kind of blank is a plain space, as a reader sees no difference. */
export function bodyLines(text: string): string[] {
  const lines = splitLines(text.replace(/\p{Zs}|&nbsp;/gu, ' ').replace(/[\u200b\u2060\ufeff]/g, ''));
  const parts = splitFrontMatter(text);
  if (parts && parseMap(parts.fields)) lines.fill('', 0, lines.length - splitLines(parts.body).length);
  return lines;
}

/**
 * Every line, with the front matter and fenced code emptied. A fence that never closes hides nothing, or it could
 * hide open tasks.
 */
export function withoutCode(text: string): string[] {
  const lines = bodyLines(text);
  let open: { mark: string; index: number } | undefined;
  for (const [index, line] of lines.entries()) {
    const fence = /^[ \t>]*(?:[-*+] +)?(`{3,}|~{3,})/.exec(line);
    if (!fence?.[1]) continue;
    const after = line.slice(fence[0].length);
    if (!open) {
      if (!after.includes('`')) open = { mark: fence[1], index };
    } else if (fence[1].startsWith(open.mark) && after.trim() === '') {
      lines.fill('', open.index, index + 1);
      open = undefined;
    }
  }
  return lines;
}

function wrappedAfter(lines: string[], index: number): string[] {
  const continues = (line = ''): boolean => /^[ \t]+(?![-*+] |\d+[.)] )\S/.test(line) && !CHECKBOX.test(line);
  let end = index + 1;
  while (continues(lines[end])) end++;
  return lines.slice(index + 1, end);
}

export function splitDeferral(written: string): { text: string; reason?: string } {
  const text = written
    .replace(/[*`]|~~|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, '')
    .replace(/\s+/g, ' ')
    .trim();
  const marker = /(?: [-–—]{1,2})? ?(?:([([])deferred ?[:–—-]|(?<=[-–—] )deferred ?:)/i.exec(text);
  if (!marker) return { text };
  const tail = text.slice(marker.index + marker[0].length);
  const reason = marker[1] ? /^(.*)[)\]]\.?$/.exec(tail)?.[1] : tail;
  if (reason === undefined) return { text };
  return { text: text.slice(0, marker.index).replace(/ [-–—]{1,2}$/, ''), reason: reason.trim() || undefined };
}

/** The first Status line, table row or heading: what it says, and the index of the line that says it. */
export function statusInBody(lines: string[]): { text: string; index: number } | undefined {
  const bare = lines
    .map((line, index) => ({ text: line.replace(/[*`]|__/g, '').trim(), index }))
    .filter(({ text }) => text !== '');
  for (const [at, { text, index }] of bare.entries()) {
    const label = /^[-+>#| \t]*status[ \t]*(?:[:：|]|$)/i.exec(text);
    const next = bare[at + 1];
    const isTableHead = text.startsWith('|') && /^\|[ :]*-/.test(next?.text ?? '');
    if (!label || isTableHead) continue;
    const own = text.slice(label[0].length).split('|', 1)[0];
    return own ? { text: own, index } : next;
  }
  return undefined;
}
