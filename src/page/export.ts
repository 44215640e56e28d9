import { readReport } from '../report/read.ts';
import { FILE_LIMIT, openChanges } from './changes.ts';
import { readDetail, readTaskDetail, readVerdict, TEXT_LIMIT } from './detail.ts';
import type { CurrentRun } from './feed.ts';
import { pageDocument } from './html.ts';
import type { AttemptDetail, Exported, TaskDetail } from './model.ts';
import { redact } from './redact.ts';
import { attemptPath, filePath, taskPath } from './resources.ts';

/** The attempts and tasks of a long run share this much, so that a browser can still open the file. */
const MOST_DETAIL_BYTES = 128 * 1024 * 1024;
/** A prompt, a transcript, test output and a change. */
const PARTS_OF_AN_ATTEMPT = 4;

export async function exportPage(current: CurrentRun, withDetails: boolean): Promise<string> {
  const { paths, state, snapshot } = current;
  const at = Date.now();
  if (withDetails) return pageDocument({ snapshot, resources: await readResources(current), withDetails, at }).html;
  const verdicts = new Map([...state.attempts].map(([id, attempt]) => [attemptPath(id), readVerdict(paths, attempt)]));
  return pageDocument({ ...redact(snapshot, verdicts, paths.projectDir), withDetails, at }).html;
}

async function readResources({ paths, state, moment }: CurrentRun): Promise<Exported['resources']> {
  const [changes, report] = await Promise.all([openChanges(paths, state), readReport(paths, state, moment)]);
  const share = Math.floor(MOST_DETAIL_BYTES / (PARTS_OF_AN_ATTEMPT * state.attempts.size + state.tasks.size));
  const resources: Exported['resources'] = {};
  const add = async (path: string, detail: AttemptDetail | TaskDetail): Promise<void> => {
    resources[path] = detail;
    if (typeof detail.change !== 'object') return;
    const { id, files } = detail.change;
    const limit = Math.min(FILE_LIMIT, Math.floor(share / files.length));
    for (const file of files) resources[filePath(id, file.path)] = (await changes.file(id, file.path, limit)) ?? '';
  };
  for (const attempt of state.attempts.values())
    await add(attemptPath(attempt.id), await readDetail(paths, attempt, changes, Math.min(TEXT_LIMIT, share)));
  for (const task of state.tasks.values())
    if (task.plan.kind !== 'call') await add(taskPath(task.plan.key), await readTaskDetail(report, task, changes));
  return resources;
}
