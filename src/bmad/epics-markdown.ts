/** A line of Markdown that is neither blank, code nor a comment. */
export interface Line {
  number: number;
  /** A heading's level, else 0. */
  level: number;
  indent: number;
  /** Trimmed, and without a heading's hashes. */
  text: string;
}

/** A line scan, since a Markdown parser takes longer to load than a whole plan may take. */
export function proseLines(source: readonly string[]): Line[] {
  const lines: Line[] = [];
  let fence: string | undefined;
  let inComment = false;
  for (let index = 0; index < source.length; index++) {
    const raw = source[index] as string;
    const text = raw.trim();
    if (text === '') continue;
    const marks = /^(?:`{3,}|~{3,})/.exec(text)?.[0];
    if (fence !== undefined) {
      if (marks === text && marks.startsWith(fence)) fence = undefined;
    } else if (inComment || text.startsWith('<!--')) {
      inComment = !text.includes('-->');
    } else if (marks !== undefined && !text.includes('`', marks.length)) {
      fence = marks;
    } else {
      const level = /^#{1,6}(?!#|\d)/.exec(text)?.[0].length ?? 0;
      const indent = raw.length - raw.trimStart().length;
      lines.push({ number: index + 1, level, indent, text: level > 0 ? text.slice(level).trim() : text });
    }
  }
  return lines;
}

/** Without emphasis and code marks, and with single spaces. An underscore inside a word stays. */
export function withoutMarkup(text: string): string {
  const bare = text.replace(/[*`]+|~~/g, '');
  const unstressed = bare.includes('_') ? bare.replace(/(?<![\p{L}\p{N}])__?|__?(?![\p{L}\p{N}])/gu, '') : bare;
  return unstressed.replace(/\s{2,}|[^\S ]/g, ' ').trim();
}
