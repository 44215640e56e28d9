import { replyOf } from '../../core/pull-request.ts';
import type { Comment, PullWork } from '../../core/pull-terms.ts';
import type { RunState, Task } from '../../core/state.ts';
import type { Variables } from '../../loop/variables.ts';
import { oneLine, plain } from '../../text/plain.ts';

export function pullVariables(state: RunState, task: Task): Variables['pull'] {
  const work = task.plan.pull;
  const comment = work?.kind === 'comment' ? work : undefined;
  const said = (comments: Comment[] = []) => comments.map(({ author, text }) => ({ author, text }));
  return {
    kind: work?.kind ?? '',
    branch: state.settings.branch ?? '',
    from: work?.kind === 'merge' ? work.from : '',
    commit: work && 'commit' in work ? work.commit : '',
    requests: said(comment?.requests),
    earlier: said(comment?.earlier),
    file: oneLine(comment?.place?.path ?? ''),
    line: comment?.place?.line ?? 0,
    reply: comment ? replyOf(state, task) : '',
    data: work ? asData(outsideTexts(work)) : '',
  };
}

function outsideTexts(work: PullWork): [heading: string, text: string][] {
  if (work.kind === 'merge') return [];
  if (work.kind === 'ci')
    return work.failures.map(({ name, log }) => ['A check that failed', `${name}\n\n${log || '(no log was read)'}`]);
  return [
    ...(work.place ? [['The diff that the comment is on', work.place.diff] satisfies [string, string]] : []),
    ...work.untrusted.map(({ author, text }): [string, string] => [
      'Said by someone with no write permission',
      `${author}: ${text}`,
    ]),
  ];
}

/** With a bar before each line, none of it can pass for a heading, a tag or a sentence of the prompt's own. */
function asData(texts: [string, string][]): string {
  return texts.map(([heading, text]) => `${heading}:\n${plain(text).replace(/^/gm, '| ')}`).join('\n\n');
}
