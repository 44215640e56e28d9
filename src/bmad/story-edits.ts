import { wordingOf } from '../text/words.ts';
import { closeRaw, encodeRaw, insertLines, openRaw, type RawFile } from './lines.ts';
import { readFrontMatter, readTasks, statusInBody, withoutCode } from './story-file.ts';
import { type Finding, readFindings } from './story-findings.ts';
import { findSections, HEADINGS } from './story-sections.ts';
import { withStatus } from './story-status.ts';
import { findVerdicts } from './story-verdicts.ts';

// What storyloop itself writes in a story file. Each edit keeps every other byte, and repeating it changes nothing.

/**
 * A finding with any other tag, such as `[Decision]` or `[High]`, is serious: if that is wrong, it costs only one
 * more review.
 */
const HARMLESS = /^(?:defer|dismiss|low|minor|nit|note|info|ok$|pass|approved|resolved|verified|mended|fixed)/;

/** Removes every verdict but the latest `unmet` ones, which the next reviewer must judge again. */
export function withoutPassingVerdicts(bytes: Buffer): Buffer {
  const text = bytes.toString();
  const verdicts = findVerdicts(text);
  const latest = new Map(verdicts.map((each) => [wordingOf(each.criterion), each]));
  const dropped = verdicts.filter((each) => each.verdict !== 'unmet' || latest.get(wordingOf(each.criterion)) !== each);
  const gone = new Set(dropped.flatMap(({ start, end }) => Array.from({ length: end - start }, (_, at) => start + at)));
  const lines = withoutCode(text);
  for (const { heading, end } of findSections(lines, HEADINGS.verdicts)) {
    const inside = Array.from({ length: end - heading - 1 }, (_, at) => heading + 1 + at);
    if (!inside.every((index) => gone.has(index) || lines[index]?.trim() === '')) continue;
    // The gap before a heading goes with it, and the one after its section stays.
    const last = inside.findLast((index) => gone.has(index)) ?? heading;
    for (let index = lines[heading - 1] === '' ? heading - 1 : heading; index <= last; index++) gone.add(index);
  }
  return closeRaw(withoutLines(openRaw(bytes), gone));
}

/**
 * Makes an open checkbox of each serious finding that a reviewer raised in any other form, and of each that it
 * closed. `before` is the file as the reviewer found it, with its secrets masked.
 */
export function withFindingsReopened(bytes: Buffer, before: string, mask: (text: string) => string): Buffer {
  const unmatched = readFindings(before, { inCode: true });
  const claim = (finding: Finding, fits: (earlier: Finding) => boolean): boolean => {
    const wording = wordingOf(mask(finding.text));
    const at = unmatched.findIndex(
      (earlier) => fits(earlier) && `${wording} `.startsWith(`${wordingOf(earlier.text)} `),
    );
    if (at >= 0) unmatched.splice(at, 1);
    return at >= 0;
  };
  const reopened = readFindings(bytes.toString(), { inCode: true })
    .filter((finding) => !isOpenTask(finding))
    .filter((finding) => !claim(finding, (earlier) => !isOpenTask(earlier) && earlier.kind === finding.kind))
    .filter(
      (finding) =>
        !HARMLESS.test(finding.kind) || claim(finding, (earlier) => isOpenTask(earlier) && earlier.kind !== 'defer'),
    );

  const raw = openRaw(bytes);
  const lines = withoutCode(bytes.toString());
  for (const finding of reopened.filter(({ isTask }) => isTask)) {
    const at = finding.line - 1;
    raw.lines[at] = encodeRaw(`${/^[ \t]*/.exec(lines[at] ?? '')?.[0]}${findingLine(finding.text, finding.kind)}`);
    // A deferral may stand on a wrapped line.
    for (let next = at + 1; /^[ \t]+[^-*+\s]/.test(lines[next] ?? ''); next++)
      raw.lines[next] = raw.lines[next]?.replace(/deferred(?=[*_]{0,2} ?\W)/i, 'note') ?? '';
  }
  const loose = reopened.filter(({ isTask }) => !isTask);
  const rest = closeRaw(withoutLines(raw, new Set(loose.map(({ line }) => line - 1))));
  return withLinesUnder(
    rest,
    HEADINGS.findings,
    loose.map(({ text, kind }) => findingLine(text, kind)),
  );
}

function isOpenTask({ isTask, state }: Finding): boolean {
  return isTask && state === 'open';
}

function findingLine(text: string, kind = 'patch'): string {
  const tag = kind === 'defer' ? 'patch' : kind;
  return `- [ ] [Review][${tag.charAt(0).toUpperCase()}${tag.slice(1)}] ${text}`;
}

/** Adds an open finding for each text that the file has none for, open or closed. */
export function withFindings(bytes: Buffer, texts: string[]): Buffer {
  const missing = lacking(
    texts,
    readTasks(bytes.toString()).map(({ text }) => text),
  );
  return withLinesUnder(
    bytes,
    HEADINGS.findings,
    missing.map((text) => findingLine(text)),
  );
}

/** Adds what a person has said, a line each, where the file does not have it. */
export function withAnswers(bytes: Buffer, answers: string[]): Buffer {
  const missing = [...new Set(answers)].filter((answer) => lacking([answer], [bytes.toString()]).length > 0);
  return withLinesUnder(
    bytes,
    HEADINGS.answers,
    missing.map((answer) => `- ${answer}`),
  );
}

/** The texts that are not found in `present`. Each item of `present` accounts for one text only. */
function lacking(texts: string[], present: string[]): string[] {
  const left = present.map((text) => ` ${wordingOf(text)} `);
  return texts.filter((text) => {
    const at = left.findIndex((each) => each.includes(` ${wordingOf(text)} `));
    if (at >= 0) left.splice(at, 1);
    return at < 0;
  });
}

/** Adds lines at the end of a section, which is created if need be, with the blank lines that formatters want. */
function withLinesUnder(bytes: Buffer, heading: string, added: string[]): Buffer {
  if (added.length === 0) return bytes;
  const raw = openRaw(bytes);
  const section = findSections(withoutCode(bytes.toString()), heading).at(-1);
  const last = raw.lines.slice(0, section?.end).findLastIndex((line) => /[^ \t]/.test(line));
  const lead = !section ? ['', heading, ''] : /^(?:[-*+] | +\S)/.test(raw.lines[last] ?? '') ? [] : [''];
  return closeRaw(insertLines(raw, last + 1, [...lead, ...added.map(encodeRaw)]));
}

function withoutLines({ bom, lines, endings }: RawFile, gone: Set<number>): RawFile {
  const stays = (_: string, index: number): boolean => !gone.has(index);
  return { bom, lines: lines.filter(stays), endings: endings.filter(stays) };
}

/** Sets each status that the file states, in its front matter and above its first section of prose. It adds none. */
export function withStatedStatus(bytes: Buffer, word: string): Buffer {
  const text = bytes.toString();
  const { status } = readFrontMatter(text);
  const raw = openRaw(typeof status === 'string' && status.toLowerCase() !== word ? withStatus(bytes, word) : bytes);
  const lines = withoutCode(text);
  // Further down, a spec has the report of each run of its skill, with a status of its own.
  const end = status === undefined ? -1 : lines.findIndex((line) => /^##+ (?!status\W*$)/i.test(line));
  const found = statusInBody(end < 0 ? lines : lines.slice(0, end));
  const written = found && /\p{L}+(?:[ _-]\p{L}+){0,3}/u.exec(found.text)?.[0];
  // Under an empty "Status" heading comes the next section, which is no status.
  if (!found || !written || found.text.startsWith('#') || written.toLowerCase() === word) return closeRaw(raw);
  const line = raw.lines[found.index] ?? '';
  const label = /^.*?status/i.exec(line)?.[0] ?? '';
  raw.lines[found.index] = label + line.slice(label.length).replace(encodeRaw(written), word);
  return closeRaw(raw);
}
