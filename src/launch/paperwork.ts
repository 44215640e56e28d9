import { join } from 'node:path';
import { PAPERWORK_FLOW, type TaskPlan } from '../core/run-plan.ts';
import { digestOf } from '../landing/paperwork.ts';
import { loadReplaceableStep } from '../loop/engine-steps.ts';
import { ruleOf } from '../loop/flows.ts';
import type { Step } from '../loop/loop.ts';
import { defaultStep } from '../loop/step-file.ts';
import type { Problem } from '../problem.ts';
import { readIfPresent } from '../system/read-file.ts';
import { openTracker } from '../tracker/registry.ts';
import type { Ready } from './preflight.ts';

/** Planning files that storyloop has written, by their paths in the project, and the message of their commit. */
export interface PlanningEdit {
  files: Map<string, Buffer>;
  message: string;
}

/** Makes the commit of these files the first task of a run that is about to begin. All its other tasks wait for that. */
export function addPaperwork(ready: Ready, { key, title }: Pick<TaskPlan, 'key' | 'title'>, edit: PlanningEdit): void {
  const { project, runPlan } = ready;
  const tidy = loadReplaceableStep(project.dir, 'tidy');
  // The user's loop may have a step of any usual name.
  const isTaken = project.loop.steps.some(({ id }) => id === tidy.id);
  const repair: Step = { ...tidy, id: isTaken ? `tidy-${PAPERWORK_FLOW}` : tidy.id };
  const landing: Step = {
    ...defaultStep(`land-${PAPERWORK_FLOW}`, tidy.file),
    ...{ kind: 'land', scope: 'run', stage: 'run-start', attempts: 3, repair: repair.id },
  };
  project.loop = { ...project.loop, steps: [...project.loop.steps, landing, repair] };
  runPlan.flows[PAPERWORK_FLOW] = [ruleOf(landing, 'main'), ruleOf(repair, 'repair')];
  runPlan.tasks = [
    { key, kind: 'run', title, flow: PAPERWORK_FLOW, needs: [] },
    ...runPlan.tasks.map((task) => ({ ...task, needs: [...task.needs, key] })),
  ];
  const files = [...edit.files].map(([path, content]) => {
    const before = readIfPresent(join(project.dir, path));
    return { path, before: before && digestOf(before), content: content.toString('base64') };
  });
  ready.paperwork = { task: key, message: edit.message, files };
}

/** With epics and no board, a run begins by landing the board that they give. Returns what to tell the user. */
export function addFirstBoard(ready: Ready): Problem[] {
  const { proposedBoard } = ready.project;
  if (!proposedBoard) return [];
  const { file, text, tracker, notices } = proposedBoard;
  // From here on each worktree has a board of its own to read.
  ready.project.tracker = openTracker(tracker.layout);
  addPaperwork(
    ready,
    { key: 'board', title: 'Make the board from the epics' },
    {
      files: new Map([[file, Buffer.from(text)]]),
      message:
        'docs: make the sprint board\n\nThe epics had no board yet. It lists their stories, and records how far each has got.',
    },
  );
  return [{ message: `There is no board yet, so the run first makes ${file} from the epics.`, fix: '' }, ...notices];
}
