import { wrap } from './width.ts';

const PROGRAM = '(?:storyloop|git|npm|npx|apt-get|brew|export|mkdir|ln|rm) ';
const SETTING = '[\\w.]+: ';
/**
 * What a person would copy: code in backticks, a command or a setting in quotes, one that ends the line with no full
 * stop, and a second command in brackets after that.
 */
const TO_COPY = new RegExp(
  [
    '`[^`]+`',
    `"(?:${PROGRAM}|${SETTING})[^"]+"`,
    `(?:(?<=^|: )${PROGRAM}|(?<=\\.yaml: )${SETTING}).{0,2000}?[^.](?=$| {3}\\()`,
    `\\(\\w+: ${PROGRAM}[^)]+\\)$`,
  ].join('|'),
  'g',
);
/** A character of the private use area, one column wide, at which no line breaks. */
const GLUE = '\ue000';

/**
 * A message with its lines broken between words, where a terminal would break them in mid-word. What a person would copy
 * stays on one line. So does any indented line but a remedy: those are tables, settings and the output of other programs.
 */
export function fitMessage(text: string, columns: number): string {
  return fitLines(text, columns, /^( *Fix: |Note: | *)(.*)/s, (lead) => /^ +$/.test(lead));
}

/** The same for a summary, whose indented lines are sentences and quotations. Only the rows of its tables stay whole. */
export function fitSummary(text: string, columns: number): string {
  const isRow = (lead: string, rest: string): boolean => /^ +$/.test(lead) && rest.includes('  ');
  return fitLines(text, columns, /^( *(?:Fix: |Next: |\| )?)(.*)/s, isRow);
}

/** `parts` splits a line into its lead, under whose end the further lines begin, and the rest. */
function fitLines(
  text: string,
  columns: number,
  parts: RegExp,
  staysWhole: (lead: string, rest: string) => boolean,
): string {
  return text
    .split('\n')
    .flatMap((line) => {
      const [, lead = '', rest = ''] = parts.exec(line) ?? [];
      if (staysWhole(lead, rest) || line.includes(GLUE)) return line;
      const glued = rest.replace(TO_COPY, (span) => span.replaceAll(' ', GLUE));
      return wrap(glued, Math.max(20, columns - lead.length)).map(
        (part, index) => (index === 0 ? lead : lead.replace(/[^|]/g, ' ')) + part.replaceAll(GLUE, ' '),
      );
    })
    .join('\n');
}
