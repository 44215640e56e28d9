import type { Remark } from '../core/terms.ts';
import { clip } from '../text/plain.ts';
import type { RunView } from './run-view.ts';
import type { TaskView } from './task-view.ts';
import { nameOf } from './task-view.ts';

/** Where the summary shows each kind, and in what order. Each list is cut by itself, so that none crowds out another. */
const SECTIONS = {
  verdict: 'Rejected',
  'action item': 'Rejected',
  unverified: 'Worth a look',
  'unread guidance': 'Worth a look',
  'no code': 'Worth a look',
  'criteria altered': 'Worth a look',
  'verdicts missing': 'Worth a look',
  'tests altered': 'Worth a look',
  'checks changed': 'Worth a look',
  documents: 'Worth a look',
  'known failures': 'Worth a look',
  flaky: 'Worth a look',
  'left out': 'Worth a look',
  decision: 'Decided for you',
  'deferred task': 'Deferred',
  'deferred finding': 'Deferred',
} as const satisfies Record<Remark['kind'], string>;

export type RemarkSection = (typeof SECTIONS)[Remark['kind']];

export function remarkLines(tasks: TaskView[], section: RemarkSection): string[] {
  const kinds = Object.entries(SECTIONS).flatMap(([kind, shownIn]) => (shownIn === section ? [kind] : []));
  return kinds.flatMap((kind) => {
    const found = tasks.flatMap((task) =>
      task.remarks.filter((remark) => remark.kind === kind).map(({ text }) => ({ name: nameOf(task), text })),
    );
    // These are the project's, and so the same on every story.
    if (kind === 'known failures') return [...new Set(found.map(({ text }) => clip(text, 500)))];
    if (kind !== 'unverified' || found.length < 2) {
      return found.map(({ name, text }) => `${name}, ${kind}: ${clip(text, 500)}`);
    }
    return [
      `${found.length} are unverified, as no tests were run: ${clip(found.map(({ name }) => name).join(', '), 200)}`,
    ];
  });
}

/** Such as `epic 2 was rejected by its retrospective`, or undefined if none was. */
function rejectedEpics({ tasks }: Pick<RunView, 'tasks'>): string | undefined {
  const epics = tasks.filter(({ remarks }) => remarks.some(({ kind }) => kind === 'verdict')).map(({ epic }) => epic);
  if (epics.length === 0) return undefined;
  return epics.length === 1
    ? `epic ${epics[0]} was rejected by its retrospective`
    : `epics ${epics.join(', ')} were rejected by their retrospectives`;
}

/** The run's state for a headline. That all has landed is not the news if a retrospective has rejected it. */
export function stateHeadline(view: RunView): string {
  const rejected = rejectedEpics(view);
  if (!rejected) return view.state;
  return view.state === 'done' ? rejected : `${view.state}, and ${rejected}`;
}
