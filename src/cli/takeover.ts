import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { adapterFor } from '../agents/adapters.ts';
import { filesIn } from '../agents/tail.ts';
import { refusal } from '../core/refusals.ts';
import { type RunState, taskOf } from '../core/state.ts';
import { nextAttemptOf } from '../core/step-state.ts';
import { userEnvironment } from '../git/git.ts';
import { openRepository } from '../git/repository.ts';
import { sendRequest } from '../journal/inbox.ts';
import { findRun, type RunPaths } from '../journal/paths.ts';
import { arrive } from '../journal/presence.ts';
import { readJournal } from '../journal/read.ts';
import { detach } from '../launch/detach.ts';
import { isLocked } from '../lock.ts';
import { UserError } from '../problem.ts';
import { withholdToken } from '../pull/remote.ts';
import { makePrivateFolder } from '../system/private-folder.ts';
import { type AgentSetup, findAgentSetup, requestFrom } from '../takeover/agent-setup.ts';
import { postGuard, type Remains } from '../takeover/guard.ts';
import { hangUp, openSession } from '../takeover/session.ts';
import { oneLine, plain, shellWord } from '../text/plain.ts';
import { refreshStateDocument } from '../views/state-document.ts';
import { print } from './output.ts';
import resume from './resume.ts';
import { runToAsk } from './steer.ts';
import { findTarget } from './target.ts';

const LOOK_EVERY_MS = 100;

export default async function takeover(story: string, { abandoned }: { abandoned?: string }): Promise<number> {
  if (abandoned !== undefined) return clearUp(story, JSON.parse(abandoned));
  const { run } = await runToAsk((state) => ({ request: { type: 'taken-over', ...findTarget(state, story) } }));
  const { task, step } = findTarget(stateOf(run), story);
  const refused = refusal(stateOf(run), { type: 'taken-over', task, step });
  if (refused) throw new UserError({ message: refused, fix: 'storyloop status' });
  agentSetupOf(run, stateOf(run), task);
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    const fix = `Run it in one, or steer the agent with: storyloop answer ${shellWord(task)} "…"`;
    throw new UserError({ message: 'Taking over needs a terminal.', fix });
  }
  if (stateOf(run).settings.pr) await withholdToken(run.projectDir);
  const leave = arrive(run, task);
  if (!leave) throw new UserError({ message: `${task} is taken over in another terminal.`, fix: 'Go on in that one.' });

  const remains: Remains = { run: run.id, tmp: makePrivateFolder() };
  const guard = postGuard(task);
  guard.note(remains);
  await sendRequest(run, { type: 'taken-over', task, step });
  const setup = agentSetupOf(run, await agentStopped(run, task), task);
  print(welcome(task, setup));
  await openSession(requestFrom(setup, remains.tmp, userEnvironment()), (pid) => guard.note({ ...remains, pid }));

  guard.note(remains);
  const attemptsBefore = stateOf(run).attempts.size;
  const controlled = await handBack(run, task, remains);
  guard.note(undefined);
  leave();
  print(oneLine(`${task} is handed back.`));
  if (!controlled) return resume({});
  if (stateOf(run).halt) await sendRequest(run, { type: 'resumed' });
  return reportVerdict(run, task, attemptsBefore);
}

function stateOf(run: RunPaths): RunState {
  return readJournal(run.journal).state;
}

function agentSetupOf(run: RunPaths, state: RunState, task: string): AgentSetup {
  const setup = findAgentSetup(run, state, taskOf(state, task));
  if (setup) return setup;
  throw new UserError({
    message: `${task} has no worktree in which an agent of this run has worked.`,
    fix: 'Take it over once `storyloop status` shows an agent at work on it.',
  });
}

async function agentStopped(run: RunPaths, task: string): Promise<RunState> {
  for (let told = false; ; await sleep(LOOK_EVERY_MS)) {
    const controlled = isLocked(run.writerLock);
    const state = stateOf(run);
    const refused = refusal(state, { type: 'taken-over', task });
    if (refused) throw new UserError({ message: refused, fix: 'storyloop status' });
    const running = [...state.running].some((attempt) => attempt.task === task);
    if (taskOf(state, task).takenOver && !running) return state;
    if (running && !told) print(oneLine(`Stopping the work on ${task}…`));
    told ||= running;
    // Only a controller can record the attempt's end, and it must do so before the person changes anything.
    if (!controlled) await detach(await openRepository(run.projectDir), run);
  }
}

function welcome(task: string, { agent, step, request }: AgentSetup): string {
  const session = request.resume ? `the session of ${agent}` : `a new session of ${agent}`;
  const where = adapterFor(request.settings).takeover ? session : 'a shell';
  return plain(
    `${task} is yours, at ${step}: ${where} in ${request.place.cwd}\nWhen you leave it, the gate of ${step} is judged and the run goes on.`,
  );
}

/** Returns whether a controller is up. */
async function handBack(run: RunPaths, task: string, { tmp }: Remains): Promise<boolean> {
  const state = stateOf(run);
  const { request } = findAgentSetup(run, state, taskOf(state, task)) ?? {};
  if (request) adapterFor(request.settings).cleanUp?.(request.place, state.running.size === 0);
  rmSync(tmp, { recursive: true, force: true });
  // Another command, such as `skip`, may have had the last word.
  const { takenOver, end } = taskOf(state, task);
  const controlled =
    takenOver && !end ? await sendRequest(run, { type: 'handed-back', task }) : isLocked(run.writerLock);
  if (!controlled) refreshStateDocument(run);
  return controlled;
}

async function reportVerdict(run: RunPaths, task: string, attemptsBefore: number): Promise<number> {
  for (; ; await sleep(LOOK_EVERY_MS)) {
    const controlled = isLocked(run.writerLock);
    const state = stateOf(run);
    const { takenOver, steps, attempts } = taskOf(state, task);
    const next = state.attempts.get(attempts.find((id) => id > attemptsBefore) ?? 0);
    const outcome = next?.byHand ? next.end?.outcome : undefined;
    if (outcome?.kind === 'passed') print(`The gate of ${next?.step} holds.`);
    else if (outcome) print(plain(`The gate of ${next?.step} does not hold:\n${outcome.reason}`));
    const awaited = next
      ? next.byHand && !outcome
      : takenOver || [...steps.values()].some((step) => nextAttemptOf(step).kind === 'judge by hand');
    if (awaited && controlled) continue;
    print(controlled ? 'The run goes on. Follow it with: storyloop status --watch' : 'See: storyloop status');
    return 0;
  }
}

/** Runs after the `takeover` command has died. It ends the session and hands the task back, which nothing else would do. */
async function clearUp(task: string, remains: Remains): Promise<number> {
  const run = findRun(process.cwd(), remains.run);
  if (stateOf(run).settings.pr) await withholdToken(run.projectDir);
  const leave = arrive(run, task);
  if (remains.pid) await hangUp(remains.pid);
  if (!leave) return 0;
  const isBusy = (): boolean => [...stateOf(run).running].some((attempt) => attempt.task === task);
  const isStopping = (): boolean =>
    filesIn(run.inbox).some((file) => file.endsWith('.json')) || (taskOf(stateOf(run), task).takenOver && isBusy());
  while (isLocked(run.writerLock) && isStopping()) await sleep(LOOK_EVERY_MS);
  await handBack(run, task, remains);
  return 0;
}
