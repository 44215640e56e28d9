import { formatDuration } from '../text/duration.ts';
import { count, joined } from '../text/lists.ts';
import { cellText, inlineCode, inlineText } from '../text/markdown.ts';
import { formatCost, shortName } from '../views/format.ts';
import { bullets, section, standing, taskMarkdown } from './markdown-task.ts';
import type { Need, Report, TaskReport } from './model.ts';

/** What needs a person comes first. Each story is a section of its own, so that a long report can be cut fairly. */
export function reportMarkdown(report: Report): string {
  const { title, run, progress, stories, tasks, notices } = report;
  const worked = [...stories, ...tasks].filter(({ steps, commit }) => steps.length > 0 || commit);
  return joined(
    '\n\n',
    `# ${inlineText(title)}`,
    inlineText(joined(' · ', `Run ${run}`, report.state === 'running' && 'still going', progress)),
    section('## Needs you', needsMarkdown(report.needsYou) || 'Nothing.'),
    section('## Worth a look', bullets(worthALook(report))),
    section('## Stories', overview(report)),
    ...worked.map((task) => taskMarkdown(task, report.branch)),
    section('## Notices', bullets(notices.map(({ text, fix }) => inlineText(joined(' Fix: ', text, fix))))),
  );
}

/** For a report that has been narrowed to one story. */
export function storyMarkdown({ run, branch, needsYou, stories, tasks }: Report): string {
  return joined(
    '\n\n',
    section('## Needs you', needsMarkdown(needsYou)),
    ...[...stories, ...tasks].map((task) => taskMarkdown(task, branch)),
    `From run ${run}.`,
  );
}

function needsMarkdown(needs: Need[]): string {
  return needs
    .map(({ headline, detail, next }) =>
      joined(
        '\n',
        `- **${inlineText(headline)}.**`,
        ...detail.filter((line) => line.trim() !== '').map((line) => `  > ${inlineText(line)}  `),
        next && `\n  Next: ${next.split('\n').map(instruction).join(' ')}`,
      ),
    )
    .join('\n');
}

function instruction(line: string): string {
  const [, lead = '', command] = /^(.*?: )?((?:storyloop|git) .*[^.])$/.exec(line.trim()) ?? [];
  return command ? joined(' ', inlineText(lead), inlineCode(command)) : inlineText(line);
}

/** Remarks, decisions and new dependencies that a person may want to question. One that several stories share is listed once. */
function worthALook({ stories, tasks }: Report): string[] {
  const found = new Map<string, string[]>();
  for (const task of [...stories, ...tasks]) {
    const texts = [
      ...task.remarks.map(({ kind, text }) => `${kind}: ${text}`),
      ...task.decisions.map((text) => `decided for you: ${text}`),
      ...(task.dependencies ?? []).map((text) => `new dependency: ${text}`),
    ];
    for (const text of texts) found.get(text)?.push(shortName(task)) ?? found.set(text, [shortName(task)]);
  }
  return [...found].map(([text, names]) => inlineText(`${names.join(', ')}, ${text}`));
}

function overview({ stories, branch }: Report): string {
  if (stories.length === 0) return '';
  const rows = stories.map((story) => [
    cellText(story.number ? `${story.number} ${story.title}` : story.key),
    cellText(standing(story, branch)),
    verdictCount(story),
    story.deferred.length > 0 ? String(story.deferred.length) : '',
    story.steps.length > 0 ? joined(', ', formatDuration(story.usage.ms), formatCost(story.usage)) : '',
  ]);
  return [['Story', 'State', 'Criteria', 'Deferred', 'Cost'], ['---', '---', '---', '---', '---'], ...rows]
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
}

function verdictCount({ criteria }: TaskReport): string {
  if (criteria.every(({ verdict }) => verdict === null))
    return criteria.length > 0 ? `${count(criteria.length, 'criterion', 'criteria')}, no verdict` : '';
  return `${criteria.filter(({ verdict }) => verdict === 'met').length} of ${criteria.length} met`;
}
