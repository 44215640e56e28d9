// The parts of deferred-work.md. Lines are those of a `RawFile`, so a character is a byte.

/** An unindented line with the indented and blank lines after it, or a heading with the fields of its one entry. */
export interface Block {
  kind: 'heading' | 'bullet' | 'section' | 'text';
  lines: string[];
  /** The index of its first line. */
  start: number;
  /** The heading that it stands under; none for a heading itself. */
  heading?: string;
  followsGap: boolean;
}

// A no-break space, as pasted text has, is one character in a decoded line and two in a raw one.
const HEADING = /^#{1,6}(?: |\xc2\xa0)/;
export const BULLET = /^(?:[-*+]|\d{1,9}[.)])(?:[ \t]|\xc2?\xa0)+/;
const ID = /^((?:#{1,6}|[-*+])(?: |\xc2\xa0)+(?:\[[ xX]\] )?[*_~`[]{0,4})(DW-\d+)\b/;
export const STATUS = /^([ \t]*(?:[-*+] )?[*_]{0,2}status[*_]{0,2}:[*_]{0,2}[ \t]*)(.*)/i;
export const RESOLUTION = /^[\s*_-]*resolution\b/i;

export function readBlocks(lines: string[]): Block[] {
  const blocks: Block[] = [];

  let hasStatus = false;
  let fenceEnd = -1;
  for (const [start, line] of lines.entries()) {
    const last = blocks.at(-1);
    const isInFence = start <= fenceEnd;
    if (!isInFence && line.startsWith('```')) fenceEnd = closingFence(lines, start);
    if (
      last &&
      (isInFence || !/^[^ \t]/.test(line) || (last.kind === 'section' && !endsSection(last, line, hasStatus)))
    ) {
      last.lines.push(line);
      hasStatus ||= /^status:/i.test(line);
    } else if (hasText(line)) {
      const kind = kindOf(lines, start);
      const heading = kind === 'heading' ? undefined : headingAfter(last);
      const followsGap = !hasText(lines[start - 1] ?? '');
      blocks.push({
        kind,
        lines: [line.replace(/^[ \t]+/, '')],
        start,
        followsGap,
        heading,
      });
      hasStatus = false;
    }
  }
  return blocks;
}

/** A fence that is not closed before the next one opens, or the file ends, hides nothing. */
function closingFence(lines: string[], start: number): number {
  let index = start + 1;
  while (index < lines.length && !lines[index]?.startsWith('```')) index++;
  return lines[index]?.trimEnd() === '```' ? index : -1;
}

function kindOf(lines: string[], start: number): Block['kind'] {
  const line = lines[start] ?? '';
  if (!HEADING.test(line)) return BULLET.test(line) ? 'bullet' : 'text';
  if (ID.test(line)) return 'section';
  // People also give an entry a small heading of its own, with prose or fields below it.
  const next = lines.slice(start + 1, start + 4).find(hasText) ?? '#';
  const isEntry = line.startsWith('###') && !/deferred from/i.test(line) && !next.startsWith('#') && !BULLET.test(next);
  return isEntry ? 'section' : 'heading';
}

/** BMAD's skills append bullets to a ledger of sections too, where they follow the last section's fields. */
function endsSection({ lines: [first = ''] }: Block, line: string, hasStatus: boolean): boolean {
  if (HEADING.test(line)) return ID.test(line) || line.search(/[^#]/) <= first.search(/[^#]/);
  return BULLET.test(line) && (hasStatus || line.startsWith('- source_spec:') || !ID.test(first));
}

export function isEntry({ kind }: Block): boolean {
  return kind === 'bullet' || kind === 'section';
}

export function idOf({ lines }: Block): string | undefined {
  return ID.exec(lines[0] ?? '')?.[2];
}

export function withId(block: Block, id: string): Block {
  return { ...block, lines: block.lines.with(0, block.lines[0]?.replace(ID, `$1${id}`) ?? '') };
}

export function highestId(blocks: Block[]): number {
  return blocks.reduce((highest, block) => Math.max(highest, Number(idOf(block)?.slice('DW-'.length) ?? 0)), 0);
}

/** Without the blank lines at its end. */
export function ownLines({ lines }: Block): string[] {
  return lines.slice(0, lines.findLastIndex(hasText) + 1);
}

export function hasText(line: string): boolean {
  return /[^ \t]/.test(line);
}

/** The heading that the next block stands under. The file's title is none. */
export function headingAfter(block: Block | undefined): string | undefined {
  if (block?.kind !== 'heading') return block?.heading;
  return block.lines[0]?.startsWith('# ') ? undefined : block.lines[0];
}

/** What a line must start with to belong to this entry. Under a bullet, it lines up with the bullet's text. */
export function fieldIndent({ kind, lines: [first = ''] }: Block): string {
  return kind === 'bullet' ? ' '.repeat(first.search(/[^-*+.)\d]/) + 1) : '';
}
