import { bodyLines, readTasks, splitDeferral, withoutCode } from './story-file.ts';
import { isVerdictLine } from './story-verdicts.ts';

/** What a reviewer found, from a line with a tag such as `[Review][Patch]`. */
export interface Finding {
  /** The second tag in lower case: `patch` is serious, and `defer` is minor. */
  kind: string;
  /** Without its tags. */
  text: string;
  state: 'open' | 'ticked' | 'deferred';
  line: number;
  /** It is a checkbox outside fenced code, so `readTasks` has it too. */
  isTask: boolean;
  /** Why it was ticked with no change to the code, in the words of the lines below it. */
  dispute?: string;
}

const TAGS = /\[ ?(?:ai-)?review ?\](?:[ :-]{0,3}\[ ?[a-z]+ ?\]){1,3}|\[ ?review[ :/-]{1,2}patch ?\]/i;
/** These speak of findings, and raise none: a reviewer's closing line, "no [Review][Patch] …", and a person's words. */
const MENTION = /^\W{0,6}(?:round \d+|asked|guidance|rejected)\b[^:]{0,30}:|\bno (?:\w+ ){0,2}\[review/i;

/**
 * How a dispute begins. The fix step is told to write "Not mended", and the rest are what agents write in its place.
 */
const DISPUTE =
  /^(?:(?:this|the)(?: finding)? is )?(?:not mended|not (?:fixed|changed|a (?:bug|fault|defect))|no (?:code )?change|disputed|mistaken|waived|false positive|won.t fix)\b/i;

/** Every finding, however it is written: as a checkbox, a plain line or a row of a table. */
export function readFindings(text: string, { inCode = false } = {}): Finding[] {
  const tasks = new Map(readTasks(text).map((task) => [task.line, task]));
  const lines = inCode ? bodyLines(text) : withoutCode(text);
  return lines.flatMap((written, index): Finding[] => {
    if (!/review/i.test(written)) return [];
    const task = tasks.get(index + 1);
    const bare = task?.text ?? splitDeferral(written.replaceAll('\\', '')).text;
    const tags = TAGS.exec(bare)?.[0];
    if (!tags || isVerdictLine(written) || (!task && MENTION.test(bare))) return [];
    const [, second = ''] =
      tags
        .toLowerCase()
        .replace('ai-', '')
        .match(/[a-z]+/g) ?? [];
    const note = task?.done ? noteBelow(lines, index) : '';
    const rest = bare.replace(tags, ' ').replace(/<!--|-->|\|/g, ' ');
    return [
      {
        kind: /patch/i.test(tags) ? 'patch' : second.replace('deferred', 'defer'),
        text: rest
          .replace(/\s+/g, ' ')
          .replace(/^(?:[ >#:•*+–—-]|\d{1,9}[.)] |\[[ x]\])+/i, '')
          .trim(),
        state: task?.done ? 'ticked' : task?.deferred ? 'deferred' : 'open',
        line: index + 1,
        isTask: task !== undefined,
        ...(DISPUTE.test(note) && { dispute: note.replace(/^not mended[:.] */i, '') }),
      },
    ];
  });
}

/** The lines that are indented below this one, without their bullets and emphasis. */
function noteBelow(lines: string[], index: number): string {
  const indentOf = (at: number): number => (lines[at] ?? '').search(/\S/);
  let end = index + 1;
  while (indentOf(end) > indentOf(index)) end++;
  return lines
    .slice(index + 1, end)
    .map((line) =>
      line
        .replace(/^\s*(?:[-*+] +)?/, '')
        .replaceAll('**', '')
        .trimEnd(),
    )
    .join(' ');
}
