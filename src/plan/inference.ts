import type { Complexity } from '../core/terms.ts';
import { objectOf } from '../text/answer-schema.ts';
import { oneLine } from '../text/plain.ts';
import { didYouMean } from '../text/suggest.ts';
import { COMPLEXITIES } from './complexity.ts';
import { describeCycle, findCycles } from './graph.ts';
import type { Plan, PlannedStory } from './plan.ts';
import { isRunnable } from './runnable.ts';

export interface Inference {
  stories: { key: string; complexity: Complexity; needs: { key: string; evidence: string }[] }[];
}

/** What the agent is asked about, and what its answer is checked against. A run stores this. */
export interface Question {
  board: { key: string; number?: string }[];
  stories: {
    key: string;
    number: string;
    title: string;
    status: string;
    file: string;
    line: number;
    /** Whether the agent is told what it needs, and if so, what. */
    declared: boolean;
    needs: string[];
    /** The needs that stand whatever is inferred, and whether they are all that it has. */
    firmNeeds: string[];
    isFixed: boolean;
    print: string;
  }[];
}

export const INFERENCE_SCHEMA = objectOf({
  stories: {
    type: 'array',
    items: objectOf({
      key: { type: 'string', description: "The story's full key on the board." },
      complexity: { type: 'string', enum: [...COMPLEXITIES] },
      needs: {
        type: 'array',
        description: 'The stories that must have landed before this one starts.',
        items: objectOf({
          key: { type: 'string', description: 'The full key of the story that is needed.' },
          evidence: { type: 'string', description: 'A short quotation from the epics that shows the need.' },
        }),
      },
    }),
  },
});

export function questionFor({ sprint, stories, toInfer }: Plan): Question {
  return {
    board: sprint.stories.map(({ key, number }) => ({ key, number })),
    stories: stories.filter(isRunnable).map((story) => {
      const { key, number = key, title, status, section, source, needs, otherNeeds = [] } = story;
      // A run infers only what nothing says. `plan --infer` also writes anew what it wrote before.
      const declared = toInfer ? source.kind !== 'order' : source.kind === 'epics' || source.kind === 'board';
      const isFixed = declared || hasFixedNeeds(story);
      const { file = '', line = 0, print = '' } = { ...section, ...toInfer?.get(key) };
      const firmNeeds = isFixed ? needs : otherNeeds.map((need) => need.key);
      return {
        key,
        number,
        title,
        status,
        file,
        line,
        declared,
        needs: declared ? needs : [],
        firmNeeds,
        isFixed,
        print,
      };
    }),
  };
}

/** The needs that a story has only because nothing says what it needs. */
export function needsByOrder({ source, needs, otherNeeds = [] }: PlannedStory): string[] {
  return source.kind === 'order' ? needs.filter((need) => !otherNeeds.some(({ key }) => key === need)) : [];
}

/** What is wrong with an output that fits the schema, in words for the agent that wrote it. */
export function checkAnswer({ board, stories }: Question, output: Inference): string[] {
  const keys = board.map(({ key }) => key);
  const known = new Set(keys);
  const errors = new Set<string>();
  const proposed = new Map<string, string[]>();
  for (const { key, needs } of output.stories) {
    if (proposed.has(key)) errors.add(`${key} is listed twice. List each story once.`);
    proposed.set(
      key,
      needs.map((need) => need.key),
    );
    for (const name of [key, ...needs.map((need) => need.key)].filter((each) => !known.has(each))) {
      const numbered = board.find(({ number }) => number === name);
      errors.add(
        `"${name}" is not a key on the board.${numbered ? ` Write "${numbered.key}".` : didYouMean(name, keys)}`,
      );
    }
    for (const need of needs.filter(({ evidence }) => evidence.trim() === '')) {
      errors.add(`${key} needs ${need.key} with no evidence. Quote the words that show it.`);
    }
  }

  for (const { key } of stories.filter((story) => !proposed.has(story.key))) {
    errors.add(`${key} is missing. List every open story, with empty needs if it has none.`);
  }
  const graph = new Map(
    stories.map(({ key, firmNeeds, isFixed }) => [
      key,
      isFixed ? firmNeeds : [...firmNeeds, ...(proposed.get(key) ?? [])],
    ]),
  );
  const isDeclared = new Set(
    stories.filter(({ isFixed, firmNeeds }) => isFixed || firmNeeds.length > 0).map(({ key }) => key),
  );
  for (const cycle of findCycles(graph)) {
    const declared = cycle.filter((key) => isDeclared.has(key));
    const hint = declared.length > 0 ? ` The needs of ${declared.join(', ')} are declared and cannot change.` : '';
    errors.add(`There is a cycle: ${describeCycle(cycle)}. Remove one of these needs.${hint}`);
  }
  return [...errors].map(oneLine);
}

/** A person wrote them, in the epics, on the board or in the plan file. */
function hasFixedNeeds({ source }: PlannedStory): boolean {
  return source.kind !== 'order' && !source.inferred;
}
