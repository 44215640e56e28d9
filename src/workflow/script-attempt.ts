import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { fields, text } from '../agents/json.ts';
import type { ActiveAttempt, Ended } from '../attempt/active.ts';
import { STOPPED } from '../attempt/endings.ts';
import type { Engine } from '../attempt/engine.ts';
import { shellContext } from '../attempt/environment.ts';
import { noteChangedInputs, provideInputs } from '../attempt/inputs.ts';
import { worktreeFor } from '../attempt/worktree.ts';
import type { Json } from '../core/terms.ts';
import type { Journal } from '../journal/write.ts';
import { worktreeOf } from '../worktree/task-worktree.ts';
import { driveScript, type Host } from './drive.ts';
import { noteSource } from './edits.ts';
import { findScript, loadScript } from './find.ts';
import type { Script } from './parse.ts';
import { HALTED, openScriptCalls } from './script-calls.ts';
import { openScriptLog } from './script-log.ts';

/** Reads the run's script as it is now and runs it from the top. Calls that have ended are answered from the journal. */
export async function attemptScript(engine: Engine, active: ActiveAttempt): Promise<Ended> {
  const { workspace, journal } = engine;
  const { task, signal } = active;
  const { projectDir } = workspace.run;
  const { file = '', args } = engine.definition.workflow ?? {};
  const script = read(file, projectDir, active.dir);
  if (!worktreeOf(workspace, task)) warnOfLostWorktree(journal, task.plan.key);
  // If setup fails, that is the script's trouble, and not a null from each of its calls.
  const worktree = await worktreeFor(engine, task.plan, shellContext(workspace.tracker, active));
  // Calls of an earlier attempt may have changed an input.
  if (worktree.record.lease.inputs) await noteChangedInputs(engine, active.dir, worktree);
  await provideInputs(engine, worktree);

  const log = openScriptLog(journal, workspace.run.journal, active);
  const calls = openScriptCalls(engine, active, log.flush);
  const host: Host = {
    ...calls,
    say: log.say,
    load: (reference) => read(findNested(projectDir, file, reference), projectDir, active.dir),
  };
  try {
    const answer = await driveScript(script, args, host, { signal });
    log.flush();
    if ('error' in answer) {
      const advice = 'Mend that, and `storyloop resume` goes on without repeating the finished calls.';
      return { outcome: { kind: 'gate failed', reason: `${answer.error}\n\n${advice}` } };
    }
    await calls.finish();
    await noteChangedInputs(engine, active.dir, worktree);
    return { outcome: { kind: 'passed', output: answer.value } };
  } catch (error) {
    if (error !== signal.reason && error !== HALTED) throw error;
    return { outcome: STOPPED };
  } finally {
    calls.close();
  }
}

function read(file: string, projectDir: string, dir: string): Script {
  const script = loadScript(file, projectDir);
  noteSource(dir, file);
  return script;
}

/** A path is from the project's folder, as in Claude Code, or else from the calling script's. */
function findNested(projectDir: string, caller: string, reference: Json | undefined): string {
  const word = text(reference) || text(fields(reference).scriptPath) || text(fields(reference).name);
  const isBeside = word !== '' && !existsSync(resolve(projectDir, word)) && existsSync(resolve(dirname(caller), word));
  return findScript(word, isBeside ? dirname(caller) : projectDir);
}

function warnOfLostWorktree(journal: Journal, script: string): void {
  const hadCalls = [...journal.state.tasks.values()].some(({ plan, end }) => plan.parent === script && end);
  if (!hadCalls) return;
  journal.append({
    type: 'noticed',
    text: "The script's worktree is gone. Its finished calls are not repeated, so files that they changed since the run last paused are missing.",
  });
}
