import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { readInput } from '../limits.ts';
import { groupBy } from '../text/group-by.ts';
import { type EpicsFile, epicOf, parseEpics, type Section } from './epics.ts';
import { joinSections } from './epics-join.ts';
import type { ListedStory } from './listed-story.ts';

/** The epics files, joined to the board. */
export interface Epics {
  sections: Section[];
  /** By story key. */
  sectionOf: Map<string, Section>;
  /** By the board's epic id. */
  titles: Map<string, string>;
}

export function readEpics(dir: string, files: readonly string[], stories: readonly ListedStory[]): Epics {
  const parsed = files.flatMap((file) => readEpicsFile(dir, file) ?? []);
  const sections = parsed.flatMap((file) => file.sections);
  const sectionOf = joinSections(stories, sections);
  const titlesIn = new Map(parsed.map(({ file, epicTitles }) => [file, epicTitles]));
  const titles = new Map<string, string>();
  for (const [epic, members] of groupBy(stories, (story) => story.epic)) {
    const section = members.map(({ key }) => sectionOf.get(key)).find(Boolean);
    const title = section && titlesIn.get(section.file)?.get(epicOf(section.id));
    if (title) titles.set(epic, title);
  }
  return { sections, sectionOf, titles };
}

/** Undefined if it is gone, as a run's layout can outlive a file. */
export function readEpicsFile(dir: string, file: string): EpicsFile | undefined {
  const path = resolve(dir, file);
  return existsSync(path) ? parseEpics(file, readInput(path, 'epics file')) : undefined;
}
