import { existsSync } from 'node:fs';
import { loadConfig } from '../config/load.ts';
import { type ControlOptions, control } from '../controller/controller.ts';
import { earlierDeliveries } from '../controller/earlier-deliveries.ts';
import { lockRepository, lockRun } from '../controller/locks.ts';
import { workFromCopy } from '../controller/own-copy.ts';
import { exitCodeOf } from '../core/standing.ts';
import type { RunState } from '../core/state.ts';
import type { Repository } from '../git/repository.ts';
import { isQuery, type RunPaths } from '../journal/paths.ts';
import { replan } from '../launch/replan.ts';
import { notifier } from '../notify/notifier.ts';
import { collecting, UserError } from '../problem.ts';
import { observe } from '../views/moment.ts';
import { viewRun } from '../views/run-view.ts';
import { stateDocument } from '../views/state-document.ts';
import { summaryText } from '../views/summary.ts';
import { terminalView } from '../views/terminal/terminal-view.ts';
import { readLaterUndos } from '../views/undos.ts';
import { othersUnfinished } from './current-runs.ts';
import type { Output } from './output.ts';
import { print, printJson } from './output.ts';

let interrupted: AbortController | undefined;

/** The first Ctrl-C ends the run in good order. A second leaves at once, and `resume` picks up what is left. */
export function onInterrupt(): AbortSignal {
  // One command may control several runs in turn, and a Ctrl-C between two of them is meant for the rest.
  if (interrupted) return interrupted.signal;
  const controller = new AbortController();
  interrupted = controller;
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.on(signal, () => (controller.signal.aborted ? process.exit(130) : controller.abort()));
  }
  return controller.signal;
}

/** Closing the terminal then only ends the display. The run stays in this process, so `kill` of the command still ends it. */
export function outliveTerminal(): void {
  process.on('SIGHUP', () => {});
}

/** Makes this process the repository's one controller, until it ends or the returned function is called. */
export async function takeControl(repo: Repository): Promise<() => void> {
  outliveTerminal();
  const unlock = await lockRepository(repo);
  workFromCopy(repo);
  return unlock;
}

/** Controls a run in this process, showing it as it goes. The caller holds the repository's lock. */
export async function controlRun(
  options: Omit<ControlOptions, 'watchers' | 'replan'>,
  { json }: Output,
  onStarted?: () => void,
): Promise<RunState> {
  const { run, repo } = options.verifier.workspace;
  // The user may clean away the folder that they typed the command in, and no program can be started from there.
  if (!isQuery(run.id)) process.chdir(repo.top);
  const unlock = await lockRun(run);
  try {
    // A query is one question, and the person who asked it is waiting.
    const config = isQuery(run.id) ? undefined : await collecting([], () => loadConfig(run.projectDir));
    const watchers = [
      stateDocument,
      earlierDeliveries,
      notifier(config?.notify ?? []),
      terminalView(json ? process.stderr : process.stdout),
    ];
    const started = (): object => onStarted?.() ?? {};
    return await control({ ...options, replan, watchers: [...watchers, started] });
  } catch (error) {
    if (existsSync(run.journal)) throw error;
    throw new UserError({
      message: `${run.projectDir} has been moved or deleted, so the run has stopped. Its stories' work is kept.`,
      fix: "In the project's folder, wherever that is now: storyloop resume",
    });
  } finally {
    unlock();
  }
}

/** Prints how a run has ended, and returns the exit code that goes with it. */
export function reportEnd(run: RunPaths, state: RunState, { json, alongside }: Output): number {
  const moment = { ...observe(run, state, false), undos: readLaterUndos(run) };
  if (json) printJson({ ...alongside, ...viewRun(state, moment) });
  else print(summaryText(state, moment, process.stdout.columns) + othersUnfinished(run));
  return exitCodeOf(state);
}

export function reportDetached(run: RunPaths, { json, alongside }: Output): number {
  if (json) printJson({ ...alongside, run: run.id, state: 'running' });
  else print(`Run ${run.id} goes on in the background. Follow it with: storyloop status --watch`);
  return 0;
}
