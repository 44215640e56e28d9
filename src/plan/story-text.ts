import type { Section } from '../bmad/epics.ts';
import { readEpicsFile } from '../bmad/epics-read.ts';
import { groupBy } from '../text/group-by.ts';
import type { PlannedStory } from './plan.ts';

/** By key, what the epics in `dir` say of each story now, else its description on the board, else nothing. */
export function storyTexts(dir: string, stories: readonly PlannedStory[]): Map<string, string> {
  const texts = new Map<string, string>();
  for (const [file, described] of groupBy(stories, ({ section }) => section?.file)) {
    const sections = file === undefined ? [] : (readEpicsFile(dir, file)?.sections ?? []);
    const byId = groupBy(sections, ({ id }) => id);
    for (const story of described) {
      const section = relocate(story, byId.get(story.section?.id ?? '') ?? []);
      texts.set(story.key, section?.text ?? story.description ?? '');
    }
  }
  return texts;
}

/** The file may have been edited since the plan was made, so its line numbers only choose among repeated headings. */
function relocate({ section, title }: PlannedStory, candidates: Section[]): Section | undefined {
  if (candidates.length === 1) return candidates[0];
  const distance = ({ line }: Section): number => Math.abs(line - (section?.line ?? 0));
  const titled = candidates.filter((each) => each.title === title || distance(each) === 0);
  return titled.sort((a, b) => distance(a) - distance(b))[0];
}
