import { join, posix } from 'node:path';
import { artifactTest, isRegenerated } from '../../bmad/artifacts.ts';
import { carryDeferredWork } from '../../bmad/deferred-work.ts';
import { slugOf } from '../../bmad/epics-keys.ts';
import { listMarkdown, requireFile } from '../../bmad/folders.ts';
import type { Layout } from '../../bmad/layout.ts';
import { findRetrospective } from '../../bmad/retrospective.ts';
import { writeStoryStatus } from '../../bmad/story-status.ts';
import { readInput } from '../../limits.ts';
import { UserError } from '../../problem.ts';
import { isDropped, readStoryStatus } from '../status.ts';
import type { Status, Story, Tracker, TrackerKind } from '../tracker.ts';
import { addToSpec } from './add.ts';
import { findSpecs, STORY_LIST, specLayout } from './find.ts';
import { type Listed, prefixesOf, readStoryList } from './list.ts';

/** BMAD's build skills halt on any status but their own. */
const SPEC_WORDS: Partial<Record<Status, string>> = { backlog: 'draft', review: 'in-review' };

type Located = Listed & { files: string[] };

/** A sprint kept as a spec folder: stories.yaml gives the order, and each story's file its status. */
export const specFolder: TrackerKind = {
  boardNames: [STORY_LIST],
  find: findSpecs,
  layout: specLayout,
  hasEpics: false,
  suitsClassicSkills: false,
  steps: 'spec-folder',
  open: openSpecFolder,
  add: addToSpec,
};

function openSpecFolder(layout: Layout): Tracker {
  const epic = posix.basename(posix.dirname(layout.board)).replace(/^spec-|^\.$/, '') || 'spec';
  const find = (dir: string, key: string): Located | undefined =>
    locate(dir, layout).find((story) => story.key === key);
  function setStatus(dir: string, key: string, status: Status): void {
    const [file] = find(dir, key)?.files ?? [];
    if (file) writeStoryStatus(join(dir, file), SPEC_WORDS[status] ?? status);
    else if (status !== 'backlog') {
      const message = `Story ${key} has no file to hold its status.`;
      throw new UserError({ file: layout.board, message, fix: `Write the story in ${layout.storiesDir}.` });
    }
  }

  return {
    layout,
    read: (dir) => ({
      stories: locate(dir, layout).map(({ files, ...listed }) => {
        const state = readState(dir, listed.key, files);
        return { ...listed, ...state, epic, number: listed.key, dropped: isDropped(state.status) };
      }),
      epics: [{ id: epic }],
      others: [],
    }),
    statusOf(dir, key) {
      const story = find(dir, key);
      return story && readState(dir, key, story.files).status;
    },
    setStatus,
    reopen: (dir, key) => setStatus(dir, key, 'backlog'),
    statusInStoryFile: true,
    storyFile(dir, key) {
      const story = find(dir, key);
      const [file] = story?.files ?? [];
      return {
        path: file ?? posix.join(layout.storiesDir, `${key}-${slugOf(story?.title ?? 'story')}.md`),
        exists: !!file,
      };
    },
    storyFiles: (dir) => new Map(locate(dir, layout).flatMap(({ key, files: [file] }) => (file ? [[key, file]] : []))),
    retrospectiveFile: (dir, epicId) => findRetrospective(dir, layout, epicId, layout.planningDir),
    isArtifact: artifactTest(layout),
    sharedFiles: [layout.deferredFile],
    isRegenerated: (path) => isRegenerated(layout, path),
    carry: (_, versions) => carryDeferredWork(versions),
    finish: (_, versions) => carryDeferredWork(versions),
  };
}

function locate(dir: string, { board, storiesDir }: Layout): Located[] {
  const listed = readStoryList(readInput(requireFile(dir, board), 'board'), board);
  const stories = new Map(listed.map((story): [string, Located] => [story.key, { ...story, files: [] }]));
  for (const path of listMarkdown(dir, storiesDir)) {
    const name = posix.basename(path, '.md');
    // A second extension marks a document about the story, such as `1-x.review.md`.
    if (posix.dirname(path) !== storiesDir || /\.\p{L}+$/u.test(name)) continue;
    for (const id of prefixesOf(`${name}-`)) stories.get(id)?.files.push(path);
  }
  return [...stories.values()];
}

function readState(dir: string, key: string, files: string[]): Pick<Story, 'status' | 'hold'> {
  const [file] = files;
  if (!file) return { status: 'backlog' };
  if (files.length > 1) {
    const message = `Story ${key} has more than one file: ${files.join(', ')}.`;
    return { status: 'ambiguous', hold: { file, message, fix: 'Delete or rename all but one.' } };
  }
  const status = readStoryStatus(readInput(join(dir, file), 'story file')) ?? 'draft';
  if (/^draft$/i.test(status)) return { status: 'backlog' };
  if (!/^blocked$/i.test(status)) return { status };
  const fix = 'Settle what the file says blocks it, then set its status to draft or ready-for-dev.';
  return { status: 'blocked', hold: { file, message: `Story ${key} is blocked.`, fix } };
}
