import { mask } from '../../secrets/secrets.ts';
import { oneLine, plain } from '../../text/plain.ts';
import { withoutMachinePaths } from './paths.ts';

// Text that we publish is partly an agent's. It must notify nobody, close no issue, and give nothing away. Code spans
// get no exception: a body becomes a commit message when it is squashed, and there they are plain text.

/** What must not leave the machine. */
export interface Private {
  secrets: readonly string[];
  /** The project's folder and its worktrees. */
  roots: readonly string[];
}

const ZERO_WIDTH_SPACE = '\u200b';
/** GitHub allows 256 characters, and a draft's title may get a prefix. */
const LONGEST_TITLE = 240;
/** An `@` inside a word is that of an email address. */
const MENTION = /(?<![a-z\d])(@|&#0*64;|&#x0*40;|&commat;)(?=[a-z\d&\\<])/gi;
const KEYWORD = String.raw`(?<![a-z\d])(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?![a-z\d])`;
const GAP = String.raw`[^a-z\d]{0,40}?`;
/** What may stand between a keyword and its issue without showing. */
const MARKUP = /<(?!http)[^<>]*>|&(?!num;)\w+;/gi;
const LINK_TEXT = /\[[^[\]]*\]\(/g;
const LOOK_AHEAD = 400;
const REPOSITORY = String.raw`[\w.-]{1,100}/[\w.-]{1,100}`;
const ISSUE = String.raw`(?:([a-z\d][\w.-]{0,100}(?:/[\w.-]{1,100})?)?(?:#|&num;|&#35;|&#x23;)|GH-|(?:https?://)?[a-z\d][\w.:-]{0,100}/(${REPOSITORY})/(?:issues|pull)/)(\d+)`;
const CLOSING_PHRASE = new RegExp(`(${KEYWORD}${GAP})${ISSUE}`, 'gi');
const ISSUE_AT_START = new RegExp(`^${GAP}${ISSUE}`, 'i');
const SKIP_CI = /\[((?:skip|no)[ -](?:ci|actions)|(?:ci|actions)[ -]skip)\]/gi;

/** For a body or a comment. References to issues stay links. */
export function safeMarkdown(text: string, hidden: Private): string {
  return (
    published(text, hidden)
      .replace(new RegExp(KEYWORD, 'gi'), (word, at: number, all: string) =>
        startsWithIssue(all.slice(at + word.length, at + LOOK_AHEAD))
          ? word[0] + ZERO_WIDTH_SPACE + word.slice(1)
          : word,
      )
      // A copy of one of our own marks.
      .replaceAll('<!-- storyloop:', `<!-- ${ZERO_WIDTH_SPACE}storyloop:`)
  );
}

/**
 * In a commit message the reference is reworded and the keyword is kept, as `fix:` must stay a type that commitlint
 * knows.
 */
export function safeCommitMessage(text: string, hidden: Private): string {
  const spelledOut = (_: string, start: string, short?: string, long?: string, number?: string): string =>
    `${start.replace(/[a-z]$/i, '$& ')}${[short ?? long, 'issue', number].filter(Boolean).join(' ')}`;
  // A commit that kept CI from running would look like one of a project that has none.
  return published(text, hidden).replace(CLOSING_PHRASE, spelledOut).replace(SKIP_CI, '($1)');
}

/** A title becomes the subject of a squashed commit. */
export function safeTitle(text: string, hidden: Private): string {
  const title = [...safeCommitMessage(oneLine(text), hidden)];
  return title.length <= LONGEST_TITLE ? title.join('') : `${title.slice(0, LONGEST_TITLE - 1).join('')}…`;
}

/** The issue may be a link's text, or where the link leads. */
function startsWithIssue(markdown: string): boolean {
  const shown = markdown.replace(MARKUP, ' ').replace(/\s+/g, ' ');
  return [markdown, shown, shown.replace(LINK_TEXT, '')].some((text) => ISSUE_AT_START.test(text));
}

function published(text: string, { secrets, roots }: Private): string {
  return withoutMachinePaths(mask(plain(text), secrets), roots).replace(MENTION, `$1${ZERO_WIDTH_SPACE}`);
}
