import type { Extension } from '../backlog/backlog.ts';
import { type Backlog, extendBacklog } from '../backlog/backlog.ts';
import { type Ledger, readLedger } from '../backlog/ledger.ts';
import { planningMessage } from '../backlog/message.ts';
import { type SortedEntry, type Swept, sweepText } from '../backlog/show.ts';
import {
  bundlesOf,
  checkSorting,
  inBatches,
  joinSortings,
  MOST_IN_BUNDLE,
  SORTING_SCHEMA,
  type Sorting,
  sortedLedger,
} from '../backlog/sorting.ts';
import type { DeferredEntry } from '../bmad/deferred-entries.ts';
import { openQuestion } from '../bmad/deferred-questions.ts';
import { loadReplaceableStep } from '../loop/engine-steps.ts';
import type { PlannedStory } from '../plan/plan.ts';
import { isOpen } from '../plan/runnable.ts';
import { today } from '../system/today.ts';
import { count } from '../text/lists.ts';
import type { DraftOptions } from './new-stories.ts';
import { checkBeforeDrafting, flagsForRun, flagsForStep, openBacklog } from './new-stories.ts';
import { forPerson, printerFor, printJson, tell } from './output.ts';
import { landPaperwork } from './paperwork.ts';
import type { Question } from './questions.ts';
import { ask, markAnswersUsed } from './questions.ts';

import run from './run.ts';

type Options = DraftOptions & { dryRun?: boolean };

export default async function sweep(selection: string[], options: Options): Promise<number> {
  const say = printerFor(options);
  const backlog = await openBacklog();
  const ledger = readLedger(backlog, selection, options.fresh === true);
  const { file, toSort } = ledger;
  for (const notice of ledger.notices) tell(options)(notice);
  if (toSort.length > 0) {
    const texts = { [file]: toSort.map(({ text }) => text).join('\n') };
    await checkBeforeDrafting(backlog, { step: 'sweep', texts, edits: [file], willRun: !options.dryRun }, options);
    say(forPerson(`Sorting ${count(toSort.length, 'open entry', 'open entries')} of ${file}.`));
  }

  const step = { ...loadReplaceableStep(backlog.dir, 'sweep'), output: SORTING_SCHEMA };
  const flags = { ...flagsForStep('sweep', options), jobs: options.jobs, fresh: options.fresh };
  const answers = await ask(backlog, step, questionsFor(backlog, toSort), flags);
  if ('code' in answers) return answers.code;
  const sorting = joinSortings(answers.outputs as unknown as Sorting[]);
  const { files, stories } = await editsFor(backlog, ledger, sorting);
  const swept = describe(ledger, sorting, stories);
  const text = sweepText(swept, process.stdout.columns);
  say(
    text
      ? `${text}\n`
      : forPerson(`Nothing to sweep: ${file} has no open entry${selection.length > 0 ? ' that is selected' : ''}.`),
  );

  const landed =
    options.dryRun || files.size === 0
      ? { commit: undefined }
      : await landPaperwork(
          backlog,
          { files, message: options.message ?? messageOf(sorting, stories) },
          flagsForStep('tidy', options),
        );
  if ('code' in landed) return landed.code;
  if (!options.dryRun) markAnswersUsed(backlog.dir, step.id);
  else if (files.size > 0)
    say(
      forPerson(
        `Nothing was written. To go on from this sorting, leave out --dry-run${options.fresh ? ' and --fresh' : ''}.`,
      ),
    );
  if (landed.commit) say(`The sorting is recorded in commit ${landed.commit.slice(0, 7)}.`);

  const document = { ledger: file, ...swept, commit: landed.commit ?? null, draftUsage: answers.usage };
  const keys = options.dryRun ? [] : swept.bundles.map(({ key }) => key);
  if (keys.length === 0 && options.json) printJson(document);
  const code =
    keys.length === 0 ? 0 : await run(keys, { ...flagsForRun('sweep', options, answers.usage), alongside: document });
  if (swept.forPerson.length > 0 && !options.dryRun) {
    const waiting = count(swept.forPerson.length, 'entry waits', 'entries wait');
    say(forPerson(`${waiting} for you in ${file}. Fill in each "answer:" line, commit, and sweep again.`));
  }
  return code;
}

function questionsFor(backlog: Backlog, entries: DeferredEntry[]): Question[] {
  const stories = backlog.stories.filter(isOpen).map(({ key, title }) => ({ key, title }));
  return inBatches(entries).map((batch, index, all) => {
    const shown = batch.map(({ id, heading, text }) => ({ id, heading, text }));
    return {
      title: `part ${index + 1} of ${all.length}`,
      input: { entries: shown, stories, most: MOST_IN_BUNDLE },
      subject: shown,
      check: (output) => checkSorting(backlog, batch, output as unknown as Sorting),
    };
  });
}

async function editsFor(backlog: Backlog, { file, bytes }: Ledger, sorting: Sorting): Promise<Extension> {
  const date = today();
  const { files, stories }: Extension =
    sorting.stories.length > 0
      ? await extendBacklog(backlog, bundlesOf(sorting, date))
      : { files: new Map(), stories: [] };
  const sorted = sortedLedger(bytes, sorting, date);
  return { files: sorted.equals(bytes) ? files : files.set(file, sorted), stories };
}

/** What this sweep has sorted, with what earlier ones have left to do. */
function describe({ toSort, bundles, waiting }: Ledger, sorting: Sorting, stories: PlannedStory[]): Swept {
  const brief = ({ id, title, line }: SortedEntry): SortedEntry => ({ id, title, line });
  const byId = new Map(toSort.map((entry) => [entry.id, brief(entry)]));
  const entryOf = ({ id }: { id: string }): SortedEntry => byId.get(id) as SortedEntry;
  const fresh = stories.map((story, index) => ({ story, entries: sorting.stories[index]?.entries.map(entryOf) ?? [] }));
  return {
    mended: sorting.mended.map((each) => ({ ...entryOf(each), evidence: `${each.evidence} (${each.file})` })),
    bundles: [...bundles, ...fresh].map(({ story: { key, number, title }, entries }) => ({
      key,
      number,
      title,
      entries: entries.map(brief),
    })),
    forPerson: [
      ...waiting.map((entry) => ({ ...brief(entry), question: openQuestion(entry) ?? '' })),
      ...sorting.forPerson.map((each) => ({ ...entryOf(each), question: each.question })),
    ],
  };
}

function messageOf({ mended, stories: bundles, forPerson: questions }: Sorting, stories: PlannedStory[]): string {
  const bundled = bundles.flatMap(({ entries }) => entries);
  const summary = `Already mended: ${mended.length}. Worth doing: ${bundled.length}. For a person: ${questions.length}.`;
  return planningMessage('sort the deferred work', summary, stories);
}
