import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Engine } from '../attempt/engine.ts';
import type { Backlog } from '../backlog/backlog.ts';
import type { RunState } from '../core/state.ts';
import type { Json, Usage } from '../core/terms.ts';
import { emptyCommit } from '../git/first-commit.ts';
import { resolveCommit } from '../git/git.ts';
import { openRepository } from '../git/repository.ts';
import type { Definition } from '../journal/definition.ts';
import { findOwnRuns, type OwnRun } from '../launch/own-runs.ts';
import type { Ready } from '../launch/preflight.ts';
import type { Step } from '../loop/loop.ts';
import { sha256 } from '../text/hash.ts';
import { onInterrupt } from './control-run.ts';
import { forPerson, printAside } from './output.ts';
import { controlOwnRun, resumeOwnRun } from './own-run.ts';
import type { QueryFlags } from './query.ts';
import { prepareQuery, reportAnswer, reportNoAnswer } from './query.ts';

export interface Question {
  title: string;
  input: Json;
  /** What identifies the question. An earlier answer to a question with the same subject is reused. */
  subject: Json;
  /** What is wrong with an answer, beyond its schema. With `isKept`, it was given to an earlier command. */
  check(output: Json, isKept: boolean): Promise<string[]>;
}

export interface Answers {
  outputs: Json[];
  /** Of the agents that this command has started. */
  usage: Usage;
}

/** By the digest of each question. */
type Questions = Map<string, Question>;

/** A file in the folder of a run whose answers are not to be used again. */
const USED = 'used';

/**
 * Has agents answer questions about the backlog, side by side. An answer is kept in its run's journal, so a command that
 * was killed, declined or refused does not pay for it again. With `fresh`, only one that nobody has seen is used.
 */
export async function ask(
  backlog: Backlog,
  step: Step,
  list: Question[],
  flags: QueryFlags & { fresh?: boolean },
): Promise<Answers | { code: number }> {
  const questions = new Map(list.map((each) => [sha256(JSON.stringify([each.subject, step.body, flags.note])), each]));
  const earlier = findOwnRuns(backlog.dir, step.id).filter(({ run }) => !existsSync(join(run.dir, USED)));
  const usable = flags.fresh ? earlier.slice(0, 1).filter(({ state }) => !state.controllerEnded) : earlier;
  const answers = await keptAnswers(usable, step.id, questions);
  if (onInterrupt().aborted) return { code: 130 };
  const outputs = (): Json[] => [...questions.keys()].map((digest) => answers.get(digest) ?? null);
  const open = [...questions].filter(([digest]) => !answers.has(digest));
  if (open.length === 0) return { outputs: outputs(), usage: { usd: 0, tokens: 0 } };

  const tasks = open.map(([digest, { title, input }], index) => {
    return { key: open.length > 1 ? `run-${index + 1}` : 'run', title, digest, input };
  });
  const asked = Object.fromEntries(tasks.map(({ key, digest, input }) => [key, { digest, input }]));
  const ready = await prepareToAsk(backlog, step, flags);
  ready.runPlan.tasks = ready.runPlan.tasks.flatMap((task) => tasks.map(({ key, title }) => ({ ...task, key, title })));
  const purpose = { query: step.id, extra: { questions: asked } };
  const { run, state } = await controlOwnRun(ready, purpose, checkerOf(asked, questions));
  for (const [digest, output] of answersIn(state, asked, step.id)) answers.set(digest, output);
  if (answers.size < questions.size) return { code: reportNoAnswer(run, state) };
  reportAnswer(state);
  return { outputs: outputs(), usage: { usd: state.spent.usd, tokens: state.spent.tokens } };
}

async function keptAnswers(runs: OwnRun[], step: string, questions: Questions): Promise<Map<string, Json>> {
  const answers = new Map<string, Json>();
  let givenAt: number | undefined;
  for (const own of runs) {
    const { questions: asked = {} } = own.definition;
    const isOpen = (digest: string): boolean => questions.has(digest) && !answers.has(digest);
    const goesOn = !own.state.controllerEnded && Object.values(asked).every(({ digest }) => isOpen(digest));
    const state = goesOn ? await resumeOwnRun(own, checkerOf(asked, questions)) : own.state;
    for (const [digest, output] of answersIn(state, asked, step)) {
      // The board may have changed since.
      if (!isOpen(digest) || (await questions.get(digest)?.check(output, true))?.length) continue;
      answers.set(digest, output);
      givenAt ??= state.at;
    }
  }
  if (givenAt !== undefined) {
    const when = new Date(givenAt).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
    printAside(forPerson(`Going on with the agent's answer of ${when}. To ask again, add --fresh.\n`, process.stderr));
  }
  return answers;
}

type Asked = NonNullable<Definition['questions']>;

function answersIn({ tasks }: RunState, asked: Asked, step: string): [string, Json][] {
  return Object.entries(asked).flatMap(([task, { digest }]): [string, Json][] => {
    const output = tasks.get(task)?.steps.get(step)?.output;
    return output === undefined ? [] : [[digest, output]];
  });
}

function checkerOf(asked: Asked, questions: Questions): Engine['checkOutput'] {
  return async (output, task) => questions.get(asked[task]?.digest ?? '')?.check(output, false) ?? [];
}

async function prepareToAsk({ dir, tracker }: Backlog, step: Step, flags: QueryFlags): Promise<Ready> {
  const repo = await openRepository(dir);
  const start = (await resolveCommit(repo.top, 'HEAD')) ?? (await emptyCommit(repo));
  const ready = await prepareQuery(step, { ...flags, start });
  ready.project.tracker = tracker;
  // It follows no branch, so that an answer that is picked up later is judged on the commit that it was given for.
  ready.runPlan.settings.branch = undefined;
  ready.checkoutBranch = undefined;
  return ready;
}

/** What the answers led to has landed, and they must not be taken for the answers to later questions. */
export function markAnswersUsed(dir: string, step: string): void {
  for (const { run } of findOwnRuns(dir, step)) writeFileSync(join(run.dir, USED), '');
}
