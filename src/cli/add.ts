import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { type Backlog, extendBacklog } from '../backlog/backlog.ts';
import { addedBefore, additionOf, checkDraft, DRAFT_SCHEMA, type Draft } from '../backlog/draft.ts';
import { planningMessage } from '../backlog/message.ts';
import { type Request, readRequest } from '../backlog/request.ts';
import { draftText, type NewStory } from '../backlog/show.ts';
import { noteUnseenFiles } from '../launch/checkout-checks.ts';
import { loadReplaceableStep } from '../loop/engine-steps.ts';
import { isOpen } from '../plan/runnable.ts';
import { UserError } from '../problem.ts';
import { count, someOf } from '../text/lists.ts';
import { shellWord } from '../text/plain.ts';
import { onInterrupt } from './control-run.ts';
import type { DraftOptions } from './new-stories.ts';
import { checkBeforeDrafting, flagsForRun, flagsForStep, openBacklog } from './new-stories.ts';
import { forPerson, print, printerFor, printJson, tell } from './output.ts';
import { landPaperwork } from './paperwork.ts';
import type { Question } from './questions.ts';
import { ask } from './questions.ts';
import run from './run.ts';

type Options = DraftOptions & { epic?: string; yes?: boolean; run?: boolean };

/** Enough for an agent to tell what has been built. The open stories are all shown. */
const MOST_FINISHED_SHOWN = 200;

export default async function add(words: string[], options: Options): Promise<number> {
  const request = readRequest(words);
  const given = words.map((word) => resolve(word));
  checkRunFlags(options);
  const backlog = await openBacklog();
  const epic = options.epic?.replace(/^epic-?/i, '');
  if (epic !== undefined) await checkEpic(backlog, epic);
  const texts = { [request.source || 'The request']: request.text };
  await checkBeforeDrafting(backlog, { step: 'add', texts, edits: [], willRun: options.run === true }, options);
  for (const notice of await noteUnseenFiles(backlog.repo, given)) tell(options)(notice);

  const step = { ...loadReplaceableStep(backlog.dir, 'add'), output: DRAFT_SCHEMA };
  const answers = await ask(backlog, step, [questionFor(backlog, request, epic)], {
    ...flagsForStep('add', options),
    fresh: options.fresh,
  });
  if ('code' in answers) return answers.code;

  const draft = answers.outputs[0] as unknown as Draft;
  const { keys, code, ...result } = await settle(backlog, request, draft, { ...options, epic });
  const document = { ...result, leftOut: draft.leftOut, draftUsage: answers.usage };
  if (options.run && keys.length > 0)
    return run(keys, { ...flagsForRun('add', options, answers.usage), alongside: document });
  if (options.json) printJson(document);
  else if (keys.length > 0)
    print(forPerson(`To build ${keys.length > 1 ? 'them' : 'it'}: storyloop run ${keys.map(shellWord).join(' ')}`));
  return code;
}

function questionFor(backlog: Backlog, { text, source }: Request, epic: string | undefined): Question {
  const { stories } = backlog;
  const old = new Set(stories.filter((story) => !isOpen(story)).slice(0, -MOST_FINISHED_SHOWN));
  const shown = stories.filter((story) => !old.has(story)).map(({ key, title, status }) => ({ key, title, status }));
  return {
    title: 'add',
    input: { request: text, source, stories: shown },
    subject: text,
    // If a kept answer has been added already, its own stories on the board must not make it fail as a duplicate.
    check: async (output, isKept) =>
      isKept && addedBefore(backlog, output as unknown as Draft)
        ? []
        : checkDraft(backlog, output as unknown as Draft, epic),
  };
}

interface Settled {
  outcome: 'added' | 'added before' | 'nothing to add' | 'not approved';
  code: number;
  /** The stories that are on the board now. */
  keys: string[];
  drafted: NewStory[];
  files: string[];
  commit: string | null;
}

/** Shows the draft, and lands it if it is new and approved. */
async function settle(backlog: Backlog, request: Request, draft: Draft, options: Options): Promise<Settled> {
  const say = printerFor(options);
  const before = addedBefore(backlog, draft);
  const { files, stories } =
    before || draft.stories.length === 0
      ? { files: new Map<string, Buffer>(), stories: before ?? [] }
      : await extendBacklog(backlog, additionOf(draft, options.epic));
  const drafted = stories.map(({ key, number, title, needs }, index): NewStory => {
    const { text = '', criteria = [] } = draft.stories[index] ?? {};
    return { key, number, title, text, criteria, needs };
  });
  const keys = stories.map(({ key }) => key);
  const facts = { code: 0, keys, drafted, files: [...files.keys()], commit: null };
  const what = count(keys.length, 'story', 'stories');
  if (before) {
    say(forPerson(`This request has been added already, as ${someOf(keys)}.`));
    return { ...facts, outcome: 'added before' };
  }
  say(`${draftText(drafted, draft.leftOut, process.stdout.columns)}\n`);
  if (keys.length === 0) {
    say('There is nothing to add.');
    return { ...facts, outcome: 'nothing to add' };
  }

  if (!options.yes && !(await confirm(`Commit ${what} to ${facts.files.join(' and ')}?`))) {
    const flag = options.fresh ? '--yes in place of --fresh' : '--yes';
    say(
      forPerson(
        `Nothing was written. To add this draft, give the same command with ${flag}. For another, add --fresh.`,
      ),
    );
    return { ...facts, outcome: 'not approved', keys: [], code: 3 };
  }
  const summary = `Drafted by an agent from ${request.source || `the request "${request.text}"`}`;
  const message = options.message ?? planningMessage(`plan ${what}`, summary, stories);
  const landed = await landPaperwork(backlog, { files, message }, flagsForStep('tidy', options));
  if ('code' in landed) return { ...facts, outcome: 'not approved', keys: [], code: landed.code };
  say(
    forPerson(
      `Added ${what} to ${facts.files.join(' and ')}${landed.commit ? `, in commit ${landed.commit.slice(0, 7)}` : ''}.`,
    ),
  );
  return { ...facts, outcome: 'added', commit: landed.commit ?? null };
}

/** Without a terminal there is nobody to ask, and the answer is no. */
async function confirm(question: string): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stderr, signal: onInterrupt() });
  const answer = await new Promise<string>((answered) => {
    terminal.on('close', () => answered('')).question(`${forPerson(`${question} [y/N]`, process.stderr)} `, answered);
  });
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}

function checkRunFlags({ run: runs, jobs, detach, loop, skip, with: extra }: Options): void {
  const given = Object.entries({ jobs, detach, loop, skip, with: extra }).filter(([, value]) => value !== undefined);
  if (!runs && given[0])
    throw new UserError({ message: `--${given[0][0]} is for a run.`, fix: 'Add --run, or leave it out.' });
}

async function checkEpic(backlog: Backlog, id: string): Promise<void> {
  await extendBacklog(backlog, { epic: { id }, stories: [{ title: 'Trial', text: 'Trial', criteria: [], needs: [] }] });
}
