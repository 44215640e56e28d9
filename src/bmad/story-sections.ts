/** A stretch of a document's lines. `heading` is the index of its heading, and `end` is past its last line. */
export interface Section {
  heading: number;
  end: number;
}

/** One thing that a section says: a list item with what is nested in it, a paragraph, or a row of a table. */
export interface Item {
  text: string;
  /** The index of its first line, and past its last. */
  start: number;
  end: number;
}

/** The headings that storyloop asks for. Agents add them at any level, so each ends the section before it. */
export const HEADINGS = {
  built: '## What was built',
  howToTry: '## How to try it',
  decisions: '## Decisions',
  dependencies: '## New dependencies',
  answers: '## Answers',
  findings: '### Review Findings',
  verdicts: '### Verdicts',
};

const OWN_TITLES = new Set(Object.values(HEADINGS).map((heading) => headingOf(heading)?.title));
/** A line of bold text that stands for a heading ranks below all real ones. */
const LABEL_LEVEL = 7;
const BULLET = /^(?:[-*+•]|\d{1,9}[.)])[ \t]+/;
/** `AC 2`, `Scenario 3` or `1.` opens one item, however many lines and lists follow. */
const NUMBERED_TITLE = /^(?:(?:ac|criterion|scenario|decision|d)[ #-]*)?\d/;

function headingOf(line: string): { level: number; title: string } | undefined {
  if (line.length > 300) return undefined;
  const level = /^ {0,3}(#{1,6})[ \t]/.exec(line)?.[1]?.length;
  const isLabel = /^(\*\*|__)[^*_]+\1:?\s*$|^acceptance criteria:\s*$/i.test(line);
  if (!level && !isLabel) return undefined;
  const title = line.replace(/^[^\p{L}\p{N}]+|[*_`]|[:#*_\s]+$/gu, '').toLowerCase();
  return { level: level ?? LABEL_LEVEL, title };
}

/** The sections with this heading, at whatever level and with whatever remark in brackets, or whose title fits a pattern. */
export function findSections(lines: string[], wanted: string | RegExp): Section[] {
  const fits = (title: string): boolean =>
    typeof wanted === 'string' ? withoutRemark(title) === headingOf(wanted)?.title : wanted.test(title);
  const sections: Section[] = [];
  let open: (Section & { level: number }) | undefined;
  for (const [index, line] of lines.entries()) {
    const heading = headingOf(line);
    if (!heading) continue;
    const isPart = heading.level === LABEL_LEVEL && NUMBERED_TITLE.test(heading.title);
    if (open && ((heading.level <= open.level && !isPart) || OWN_TITLES.has(withoutRemark(heading.title)))) {
      open.end = index;
      open = undefined;
    }
    if (open || !fits(heading.title)) continue;
    open = { heading: index, end: lines.length, level: heading.level };
    sections.push(open);
  }
  return sections;
}

function withoutRemark(title: string): string {
  return title.replace(/(?: \(| [-–—] |[:,] | round ).*/, '');
}

export function itemsIn(lines: string[], sections: Section[]): Item[] {
  return sections.flatMap((section) => itemsOf(lines, section));
}

function itemsOf(lines: string[], { heading, end }: Section): Item[] {
  const items: Item[] = [];
  let open: { item: Item; kind: 'bullet' | 'paragraph' | 'numbered title'; indent: number } | undefined;
  let followsGap = false;
  for (let index = heading + 1; index < end; index++) {
    const line = lines[index] ?? '';
    const text = line.trim();
    const indent = line.length - line.trimStart().length;
    if (/^(?:$|<!--|<\/?[\w-]+>$|[-*_]{3,}$)/.test(text) || isTableHead(text, lines[index + 1])) {
      followsGap = true;
      continue;
    }
    const title = headingOf(line)?.title;
    const isBullet = BULLET.test(text);
    const isRow = text.startsWith('|');
    // BMAD writes Given, When, Then and And as a line each, with or without a gap.
    const goesOn =
      open?.kind === 'numbered title' ||
      (open?.kind === 'bullet' && indent > open.indent) ||
      (!isRow && /^(?:[-*+] )?[*_]*(?:when|then|and|but)\b/i.test(text) && /\bgiven\b/i.test(open?.item.text ?? '')) ||
      (!followsGap && !isBullet && !isRow);
    followsGap = false;
    if (open && title === undefined && goesOn) {
      open.item.text += ` ${withoutBullet(text)}`;
      open.item.end = index + 1;
    } else if (title !== undefined && !NUMBERED_TITLE.test(title)) open = undefined;
    else {
      const item = {
        text: isRow ? cellsOf(text) : text.replace(/^#+\s+/, '').replace(BULLET, ''),
        start: index,
        end: index + 1,
      };
      items.push(item);
      open = { item, indent, kind: title !== undefined ? 'numbered title' : isBullet ? 'bullet' : 'paragraph' };
    }
  }
  return items;
}

function isTableHead(line: string, next = ''): boolean {
  const isRule = (row: string): boolean => /^\|[ :|-]*$/.test(row) && row.includes('-');
  return isRule(line) || (line.startsWith('|') && isRule(next.trim()));
}

function cellsOf(row: string): string {
  return row
    .split(/(?<!\\)\|/)
    .map((cell) => cell.trim())
    .filter(Boolean)
    .join(' | ');
}

export function withoutBullet(line: string): string {
  return line.trim().replace(BULLET, '');
}
