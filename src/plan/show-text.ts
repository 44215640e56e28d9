import { basename } from 'node:path';
import { formatProblem } from '../problem.ts';
import { groupBy } from '../text/group-by.ts';
import { someOf } from '../text/lists.ts';
import { oneLine, plain } from '../text/plain.ts';
import { cut, widthOf } from '../text/width.ts';
import { forecast } from './critical-path.ts';
import type { Plan, PlannedEpic, PlannedStory } from './plan.ts';
import { isFinished, isOpen, isRunnable } from './runnable.ts';
import { type ShowOptions, type StepAgents, shortNames } from './show-parts.ts';
import { laterEpicsText } from './whole-sprint.ts';

const TITLE_WIDTH = 40;
const MOST_LISTED = 8;

/** What `plan` prints, and `run` before it starts. It has no final line break. */
export function planText(plan: Plan, { jobs, ahead = false, agents }: ShowOptions): string {
  const nameOf = shortNames(plan);
  const open = plan.stories.filter(isOpen);
  const openKeys = new Set(open.map(({ key }) => key));
  const routes = new Map(open.filter(isRunnable).map((story) => [story, agents(story)]));
  const usual = usualAgents([...routes.values()].sort((a, b) => b.length - a.length).flat());
  const table = alignColumns(
    open.map((story) => {
      const needs = story.needs.filter((need) => openKeys.has(need)).map(nameOf);
      const unusual = routes.get(story)?.filter((route) => chain(route) !== usual.get(route.step)) ?? [];
      const differing =
        unusual.length > 0 ? `  [${agentsText(unusual.map((route) => [route.step, chain(route)]))}]` : '';
      const title = oneLine(story.title);
      return [
        nameOf(story.key),
        cut(title, TITLE_WIDTH),
        story.hold ? 'held' : oneLine(story.status),
        isRunnable(story) ? needsText(story, needs) + differing : 'will not run',
      ];
    }),
  );
  const rows = new Map(open.map((story, index) => [story, `  ${table[index]}`]));
  const members = groupBy(plan.stories, ({ epic }) => epic);
  const epics = plan.epics.flatMap((epic) => {
    const stories = members.get(epic.id) ?? [];
    return [epicHeading(epic, stories), ...stories.flatMap((story) => rows.get(story) ?? [])];
  });
  const summary = [
    ...(usual.size > 0 ? [`Agents: ${agentsText([...usual])}`] : []),
    ...outlook(plan, { jobs, ahead }, nameOf),
    ...laterEpicsText(plan, jobs),
  ];

  const notices = plan.notices.map((notice) => plain(`Note: ${formatProblem(notice)}`));
  return [epics, summary, notices]
    .filter((block) => block.length > 0)
    .map((block) => block.join('\n'))
    .join('\n\n');
}

function epicHeading({ id, title }: PlannedEpic, stories: PlannedStory[]): string {
  const done = stories.filter(isFinished).length;
  const dropped = stories.filter((story) => !isOpen(story)).length - done;
  const counts = [done > 0 && `${done} done`, dropped > 0 && `${dropped} dropped`].filter(Boolean).join(', ');
  return oneLine(`Epic ${id}${title === `Epic ${id}` ? '' : `: ${title}`}${counts && ` (${counts})`}`);
}

function needsText({ source, otherNeeds = [] }: PlannedStory, needs: string[]): string {
  const places = [source, ...otherNeeds.map((need) => need.source)].map(({ kind, file, line }) =>
    file === undefined ? (kind === 'order' ? 'board order' : kind) : `${oneLine(basename(file))}:${line}`,
  );
  if (needs.length === 0) return source.kind === 'order' ? 'can start' : `can start (${places[0]})`;
  return `after ${shorten(needs).join(', ')} (${someOf([...new Set(places)], 3)})`;
}

function outlook(
  plan: Plan,
  { jobs, ahead }: { jobs: number; ahead: boolean },
  nameOf: (key: string) => string,
): string[] {
  const count = plan.stories.filter(isRunnable).length;
  if (count === 0) return [plan.stories.some(isOpen) ? 'No selected story can run.' : 'No open story is selected.'];
  if (count === 1) return ['1 story to run.'];
  const { criticalPath, speedUp } = forecast(plan, jobs);
  const early =
    ahead && jobs > 1 && criticalPath.length > 1
      ? ['A story starts while those that it needs are in review. To wait for them to land: --no-ahead']
      : [];
  if (plan.toInfer) {
    return [
      `${count} stories to run, up to ${jobs} at once.`,
      "An agent works out their needs beside the first story. To keep the board's order: --no-infer",
      ...early,
    ];
  }
  if (speedUp === 1)
    return [
      `${count} stories to run, ${early.length > 0 ? 'each built on the one before' : 'one at a time'}.`,
      ...early,
    ];
  return [
    `Critical path: ${shorten(criticalPath.map(nameOf)).join(' → ')}`,
    `${count} stories to run, up to ${jobs} at once. Expected speed-up: ${speedUp.toFixed(1)}x over one at a time.`,
    ...early,
  ];
}

/** For each step, the agents that most stories get. Steps come in the order of the loop, as far as the stories show it. */
function usualAgents(routes: StepAgents[]): Map<string, string> {
  const usual = new Map<string, string>();
  for (const [step, all] of groupBy(routes, (route) => route.step)) {
    const [commonest] = [...groupBy(all, chain)].sort((a, b) => b[1].length - a[1].length);
    if (commonest?.[0]) usual.set(step, commonest[0]);
  }
  return usual;
}

function chain({ agents }: StepAgents): string {
  return agents.join(', else ');
}

function agentsText(steps: [step: string, agents: string][]): string {
  const groups = [...groupBy(steps, ([, agents]) => agents)];
  return oneLine(groups.map(([agents, own]) => `${agents} for ${own.map(([step]) => step).join(', ')}`).join('; '));
}

function shorten(names: string[]): string[] {
  if (names.length <= MOST_LISTED) return names;
  return [...names.slice(0, 3), `(${names.length - 5} more)`, ...names.slice(-2)];
}

/** The last column is not padded. */
function alignColumns(rows: string[][]): string[] {
  const [first = []] = rows;
  const widths = first
    .slice(0, -1)
    .map((_, column) => rows.reduce((most, row) => Math.max(most, widthOf(row[column] ?? '')), 0));
  const pad = (cell: string, column: number): string =>
    column < widths.length ? cell + ' '.repeat((widths[column] ?? 0) - widthOf(cell)) : cell;
  return rows.map((row) => row.map(pad).join('  '));
}
