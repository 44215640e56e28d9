import { wordingOf } from '../text/words.ts';
import { withoutCode } from './story-file.ts';
import { findSections, HEADINGS, type Item, itemsIn, withoutBullet } from './story-sections.ts';

/** A reviewer's judgement of one acceptance criterion. */
export interface CriterionVerdict {
  /** `deferred`: it rests on a task that only a person can do. */
  verdict: 'met' | 'unmet' | 'deferred';
  criterion: string;
  evidence: string;
}

const WORD = '(met|deferred|un-?met|not met|part(?:ly|ially) met|partial|fail(?:ed|s)?)';
const FIRST = new RegExp(
  String.raw`^(?:\[[ x]\])?[^\p{L}\p{N}]{0,8}${WORD}[*_\x60\]]{0,3}(?: \([^()]{0,60}\))? ?[:：|–—-][*_]{0,2} ?(.*)`,
  'iu',
);
/** The other way round, as in a table: the criterion, and then the word. */
const SECOND = new RegExp(
  String.raw`^(.{1,600}?)(?::| [|–—-]) [^\p{L}\p{N}]{0,6}${WORD}[*_]{0,2}(?:\.?$| ?[:|–—(,.-] ?(.*))`,
  'iu',
);
const BARE_ID = /^[*_]{0,2}(?:AC|criterion|row)[ #-]?\d+[a-z]?[*_]{0,2}$/i;

/** For each criterion, the latest verdict. */
export function readVerdicts(text: string): CriterionVerdict[] {
  const latest = new Map<string, CriterionVerdict>();
  for (const { verdict, criterion, evidence } of findVerdicts(text))
    latest.set(wordingOf(criterion), { verdict, criterion, evidence });
  return [...latest.values()];
}

/**
 * Every verdict, with the lines that it takes up. An `unmet` counts wherever it stands, so that a misplaced one
 * cannot pass.
 */
export function findVerdicts(text: string): (CriterionVerdict & Omit<Item, 'text'>)[] {
  const lines = withoutCode(text);
  const sections = findSections(lines, HEADINGS.verdicts);
  const strays = lines.flatMap((line, start): Item[] => {
    const isStray =
      /^\s*[-*+] +[*_]{0,2}unmet[*_]{0,2}:/i.test(line) &&
      !sections.some(({ heading, end }) => heading < start && start < end);
    return isStray ? [{ text: line.replace(/^\s*[-*+] +/, ''), start, end: start + 1 }] : [];
  });
  // A nested verdict, or one that follows another with no bullet, is a verdict of its own.
  const flat = lines.map((line) => (isVerdictLine(line) ? `- ${withoutBullet(line)}` : line));
  return [...itemsIn(flat, sections), ...strays]
    .sort((a, b) => a.start - b.start)
    .flatMap(({ text: written, start, end }) => {
      const verdict = parseVerdict(written);
      return verdict ? [{ ...verdict, start, end }] : [];
    });
}

export function isVerdictLine(line: string): boolean {
  return FIRST.test(withoutBullet(line));
}

function parseVerdict(text: string): CriterionVerdict | undefined {
  const [, word, rest = ''] = FIRST.exec(text) ?? [];
  if (word) return { verdict: meaningOf(word), ...splitEvidence(rest) };
  const [, criterion = '', later, evidence = ''] = /\[review\]|^round\b/i.test(text) ? [] : (SECOND.exec(text) ?? []);
  return later ? { verdict: meaningOf(later), criterion, evidence } : undefined;
}

function meaningOf(word: string): CriterionVerdict['verdict'] {
  const lower = word.toLowerCase();
  return lower === 'met' || lower === 'deferred' ? lower : 'unmet';
}

/** At the first colon outside code. In `AC 2: it exits 2: see cli.test.js`, the first belongs to the criterion. */
function splitEvidence(text: string): { criterion: string; evidence: string } {
  const outsideCode = text.replace(/`[^`]*`/g, (code) => 'x'.repeat(code.length));
  const [first, second] = [...outsideCode.matchAll(/: /g)].map(({ index }) => index);
  const at = second !== undefined && BARE_ID.test(text.slice(0, first)) ? second : first;
  if (at === undefined) return { criterion: text.trim(), evidence: '' };
  return { criterion: text.slice(0, at).trim(), evidence: text.slice(at + 1).trim() };
}
