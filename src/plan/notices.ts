import type { Problem } from '../problem.ts';
import { someOf } from '../text/lists.ts';
import { oneLine, shellWord } from '../text/plain.ts';
import { type Sprint, STATUSES, type Story } from '../tracker/tracker.ts';
import type { DeclaredOf } from './declared.ts';
import { fingerprint } from './fingerprint.ts';
import { describeCycle, findCycles } from './graph.ts';
import { PLAN_FILE, type PlannedStory } from './plan.ts';
import type { PlanEntries } from './plan-file.ts';
import { isOpen, isRunnable } from './runnable.ts';

interface Facts {
  sprint: Sprint;
  /** The selected stories, as listed and as planned. */
  selected: Story[];
  stories: PlannedStory[];
  selection: string[];
  board: string;
  entries: PlanEntries | undefined;
  declaredOf: DeclaredOf;
  textOf: (story: Story) => string;
  storyFiles: () => ReadonlyMap<string, string>;
  /** The run will infer the needs that nothing declares. */
  infers: boolean;
}

const MOST_NAMED = 5;
const MOST_HOLDS = 3;

export function planNotices(facts: Facts): Problem[] {
  const infer = ['storyloop plan --infer', ...facts.selection.map(shellWord)].join(' ');
  return [
    ...stuckStories(facts),
    ...otherEntries(facts),
    ...unknownNeeds(facts),
    ...harmlessCycles(facts),
    ...outdatedPlan(facts, infer),
    ...(facts.infers ? [] : serialForLackOfPlan(facts, infer)),
  ];
}

/** One notice for each kind of trouble, however many stories have it. */
function stuckStories({ stories, board }: Facts): Problem[] {
  const stuck = stories.filter((story) => isOpen(story) && !isRunnable(story));
  const stuckKeys = new Set(stuck.map(({ key }) => key));
  const unknownStatus = stuck.filter(({ hold }) => !hold);
  const held = stuck.filter(({ hold }) => hold);
  const waiting = stories.filter((story) => isRunnable(story) && story.needs.some((need) => stuckKeys.has(need)));
  const notices: Problem[] = [];
  if (unknownStatus[0]) {
    const statuses = some([...new Set(unknownStatus.map(({ status }) => `"${status}"`))]);
    notices.push({
      file: board,
      line: unknownStatus[0].line,
      message: `${someKeys(unknownStatus)} ${unknownStatus.length > 1 ? 'have' : 'has'} the unknown status ${statuses} and will not run.`,
      fix: `Set it to one of ${STATUSES.join(', ')}.`,
    });
  }
  notices.push(...held.slice(0, MOST_HOLDS).flatMap(({ hold }) => hold ?? []));
  if (held.length > MOST_HOLDS) {
    const message = `Also held: ${someKeys(held.slice(MOST_HOLDS))}.`;
    notices.push({ file: board, message, fix: 'Settle those above, and the next are explained.' });
  }
  if (waiting[0]) {
    const blockers = some([...new Set(waiting.flatMap(({ needs }) => needs.filter((need) => stuckKeys.has(need))))]);
    notices.push({
      file: waiting[0].source.file,
      line: waiting[0].source.line,
      message: `${someKeys(waiting)} cannot start: ${waiting.length > 1 ? 'they need' : 'it needs'} ${blockers}, which will not run.`,
      fix: 'Put that right on the board, or remove the need.',
    });
  }
  return notices;
}

function otherEntries({ sprint, board }: Facts): Problem[] {
  const open = sprint.others.filter(({ status }) => status !== 'done');
  if (!open[0]) return [];
  return [
    {
      file: board,
      line: open[0].line,
      message: `Not a story, so never run: ${someKeys(open)}.`,
      fix: 'To have one run, give it a key such as 2-7-short-name and a status such as backlog.',
    },
  ];
}

function unknownNeeds({ selected, declaredOf }: Facts): Problem[] {
  const affected = selected.filter((story) => isRunnable(story) && declaredOf(story).unknown.length > 0);
  const unknown = affected.flatMap((story) => declaredOf(story).unknown);
  if (!unknown[0]) return [];
  const names = some([...new Set(unknown.flatMap((each) => each.names))]);
  const [needs, it] = affected.length > 1 ? ['need', 'each'] : ['needs', 'it'];
  return [
    {
      file: unknown[0].source.file,
      line: unknown[0].source.line,
      message: `${someKeys(affected)} ${needs} ${names}, which is not on the board, so ${it} waits for every story before it.`,
      fix: 'Name only stories and epics of the board there.',
    },
  ];
}

/** A cycle through a story that will not run is only a notice. `checkNeeds` refuses any other. */
function harmlessCycles({ stories }: Facts): Problem[] {
  const [cycle] = findCycles(new Map(stories.map(({ key, needs }) => [key, needs])));
  if (!cycle) return [];
  const source = stories.find(({ key }) => key === cycle[0])?.source;
  const message = `These stories name each other in a cycle: ${describeCycle(cycle)}.`;
  return [
    { file: source?.file, line: source?.line, message, fix: 'Remove one of those needs. It does not stop this run.' },
  ];
}

function outdatedPlan({ stories, entries, textOf }: Facts, infer: string): Problem[] {
  if (!entries) return [];
  const notices: Problem[] = entries.unmatched.slice(0, 1).map(({ line }) => ({
    file: PLAN_FILE,
    line,
    message: `The plan is out of date: the board has no single story ${some([...new Set(entries.unmatched.map(({ name }) => name))])}.`,
    fix: `Correct or delete those entries; \`${infer}\` removes the ones that it wrote.`,
  }));
  const changed = stories.filter(isRunnable).filter((story) => {
    const then = entries.inferredFrom.get(story.key);
    const lapsed = story.source.kind === 'order' && entries.needs.has(story.key);
    return lapsed || (then !== undefined && then !== fingerprint(textOf(story)));
  });
  if (changed.length > 0) {
    const message = `The plan is out of date: ${someKeys(changed)} changed since it was inferred.`;
    notices.push({ file: PLAN_FILE, message, fix: infer });
  }
  return notices;
}

function serialForLackOfPlan({ stories, entries, textOf, storyFiles }: Facts, infer: string): Problem[] {
  const runnable = stories.filter(isRunnable);
  const inOrder = runnable.filter(({ source }) => source.kind === 'order').map(({ key }) => key);
  // The first story waits for nothing either way.
  const waiting = runnable.slice(1).filter(({ source }) => source.kind === 'order');
  if (waiting.length === 0) return [];
  const message =
    inOrder.length === runnable.length
      ? 'These stories follow the order of the board, only because nothing says what each needs.'
      : `Nothing says what ${some(inOrder)} may need, so each comes after every story before it.`;
  const outdated = entries?.inferredFrom.size ? 'The plan is out of date or covers other stories. ' : '';
  // With only titles to go by, an agent would keep the board's order.
  const hasFileAmong = (files: ReadonlyMap<string, string>): boolean => waiting.some(({ key }) => files.has(key));
  const fix =
    waiting.some((story) => textOf(story) !== '') || hasFileAmong(storyFiles())
      ? `\`${infer}\` works out which can run in parallel.`
      : `To have some run in parallel, list what each needs in ${PLAN_FILE}, as in "needs: { ${waiting[0]?.key}: [] }".`;
  return [{ message: outdated + message, fix }];
}

export function someKeys(stories: Pick<Story, 'key'>[]): string {
  return some(stories.map(({ key }) => key));
}

function some(names: string[]): string {
  return oneLine(someOf(names, MOST_NAMED));
}
