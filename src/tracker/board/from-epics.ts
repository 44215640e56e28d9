import { basename, join } from 'node:path';
import { stringify } from 'yaml';
import { epicOf, type Section } from '../../bmad/epics.ts';
import { slugOf } from '../../bmad/epics-keys.ts';
import { readEpicsFile } from '../../bmad/epics-read.ts';
import type { Layout } from '../../bmad/layout.ts';
import { readInput } from '../../limits.ts';
import type { Problem } from '../../problem.ts';
import { groupBy } from '../../text/group-by.ts';
import { someOf } from '../../text/lists.ts';
import { oneLine } from '../../text/plain.ts';
import { isDoneOrUnderWay, isDropped, knownStatus, readStoryStatus } from '../status.ts';
import { findStoryFiles } from './story-files.ts';

/**
 * The board that BMAD's sprint planning makes of these epics: epics by number, each with its stories in the order of the
 * text and then its retrospective. `notices` name the headings that gave no story.
 */
export function boardFromEpics(dir: string, layout: Layout, now: Date): { text: string; notices: Problem[] } {
  const files = layout.epicsFiles.flatMap((file) => readEpicsFile(dir, file) ?? []);
  const sections = files.flatMap((file) => file.sections).filter(({ removed }) => !removed);
  const { listed, rivals } = distinctStories(sections.filter(isNumbered));
  const stories = listed.map((section) => ({ key: keyOf(section), epic: epicNumber(section), number: section.id }));
  const storyFiles = findStoryFiles(dir, [layout.storiesDir], stories);
  const members = groupBy(stories, ({ epic }) => epic);
  const headed = files.flatMap(({ epicTitles }) => [...epicTitles.keys()]).filter((id) => /^\d+$/.test(id));
  const epics = [...new Set([...members.keys(), ...headed].map(Number))].sort((a, b) => a - b);

  const blocks = epics.map((epic) => {
    const own = (members.get(`${epic}`) ?? []).map(({ key }) => ({
      key,
      status: statusOfFile(dir, storyFiles.get(key)),
    }));
    const isComplete = own.length > 0 && own.every(({ status }) => status === 'done' || isDropped(status));
    return [
      `  epic-${epic}: ${isComplete ? 'done' : own.some(isDoneOrUnderWay) ? 'in-progress' : 'backlog'}\n`,
      ...own.map(({ key, status }) => `  ${key}: ${status}\n`),
      `  epic-${epic}-retrospective: optional\n`,
    ].join('');
  });
  const notices = [
    ...leftOff(rivals, 'other files give their numbers to other stories'),
    ...leftOff(
      sections.filter((section) => !isNumbered(section)),
      'they have no number such as 1.2',
    ),
  ];
  return {
    text: `${header(basename(dir), layout.storiesDir, now)}\ndevelopment_status:\n${blocks.join('\n')}`,
    notices,
  };
}

/** Shards repeat the stories of the whole file. A number that a later file gives to another title is another sprint's. */
function distinctStories(sections: Section[]): { listed: Section[]; rivals: Section[] } {
  const homes = new Map(sections.toReversed().map(({ id, file }) => [id, file]));
  const distinct = [...groupBy(sections, keyOf).values()].flatMap((copies) => copies.slice(0, 1));
  const isAtHome = ({ id, file }: Section): boolean => homes.get(id) === file;
  return { listed: distinct.filter(isAtHome), rivals: distinct.filter((section) => !isAtHome(section)) };
}

function isNumbered({ id }: Section): boolean {
  return /^\d+(\.\d+[a-z]?){1,2}$/.test(id);
}

function epicNumber({ id }: Section): string {
  return epicOf(id).replace(/\..*/, '');
}

function keyOf({ id, title }: Section): string {
  return `${id.replaceAll('.', '-')}-${slugOf(title)}`;
}

/** BMAD calls any story with a file ready. One whose file says that it is further on must not be built again. */
function statusOfFile(dir: string, file: string | undefined): string {
  if (file === undefined) return 'backlog';
  const written = readStoryStatus(readInput(join(dir, file), 'story file')) ?? '';
  return knownStatus(written) ?? (isDropped(written) ? 'cancelled' : 'ready-for-dev');
}

function header(project: string, storiesDir: string, now: Date): string {
  const two = (part: number): string => String(part).padStart(2, '0');
  // BMAD's own scripts reject an ISO time.
  const stamp = `${two(now.getMonth() + 1)}-${two(now.getDate())}-${now.getFullYear()} ${two(now.getHours())}:${two(now.getMinutes())}`;
  const fields = {
    generated: stamp,
    last_updated: stamp,
    project,
    project_key: 'NOKEY',
    tracking_system: 'file-system',
  };
  const legend = '# A story goes from backlog through ready-for-dev, in-progress and review to done.\n';
  return legend + stringify({ ...fields, story_location: storiesDir }, { lineWidth: 0 });
}

function leftOff(sections: Section[], reason: string): Problem[] {
  if (!sections[0]) return [];
  const names = oneLine(
    someOf(
      sections.map(({ id, title }) => `${id} "${title}"`),
      3,
    ),
  );
  return [
    {
      file: sections[0].file,
      line: sections[0].line,
      message: `These headings get no line on the board, as ${reason}: ${names}.`,
      fix: 'If they are stories to build, give each a number of its own.',
    },
  ];
}
