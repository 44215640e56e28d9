import type { TaskPlan } from '../core/run-plan.ts';
import { groupBy } from '../text/group-by.ts';
import { oneLine } from '../text/plain.ts';
import type { PageTask } from './model.ts';

type CallName = Pick<PageTask, 'number' | 'title' | 'titleQuotesPrompt'>;

/** A script's calls are numbered as they come, since their keys are hashes. */
export interface CallNames {
  /** By key. The title is the label, or else the prompt. */
  whole: Map<string, CallName>;
  /** Undefined once a call has been added. */
  short?: Map<string, CallName>;
}

/** How far into a prompt its difference from the others is looked for. */
const SEARCHED = 20_000;
/** About what the narrowest tile shows on one line. */
const SHOWN_START = 16;
const LONGEST_REST = 80;

export function noCalls(): CallNames {
  return { whole: new Map() };
}

export function addCall(calls: CallNames, { key, title, call }: TaskPlan): void {
  if (calls.whole.has(key)) return;
  const prompt = oneLine((call as { prompt?: string } | undefined)?.prompt?.slice(0, SEARCHED) ?? '');
  const titleQuotesPrompt = prompt.startsWith(title);
  calls.whole.set(key, {
    number: `#${calls.whole.size + 1}`,
    title: titleQuotesPrompt ? prompt : title,
    titleQuotesPrompt,
  });
  calls.short = undefined;
}

/** Calls that begin alike would be cut to the same words, so what they share is left out instead. */
export function nameOfCall(calls: CallNames, key: string): CallName | undefined {
  calls.short ??= new Map(
    [...groupBy([...calls.whole], ([, { title }]) => title.slice(0, SHOWN_START)).values()].flatMap((alike) => {
      const shared = sharedStart(alike.map(([, { title }]) => title));
      return alike.map(([key, name]) => [key, { ...name, title: shortened(name.title, shared) }] as const);
    }),
  );
  return calls.short.get(key);
}

/** The length of the whole words and folders that all of them begin with. It is 0 if they do not differ. */
function sharedStart(texts: string[]): number {
  const sorted = texts.toSorted();
  const [first = '', last = ''] = [sorted[0], sorted.at(-1)];
  if (first === last) return 0;
  let length = 0;
  while (length < first.length && first[length] === last[length]) length++;
  return Math.max(first.lastIndexOf(' ', length - 1), first.lastIndexOf('/', length - 1)) + 1;
}

function shortened(text: string, shared: number): string {
  const cut = (rest: string): string => (rest.length > LONGEST_REST ? `${rest.slice(0, LONGEST_REST)}…` : rest);
  return shared > SHOWN_START + 4 ? `${text.slice(0, SHOWN_START).trimEnd()}… ${cut(text.slice(shared))}` : cut(text);
}
