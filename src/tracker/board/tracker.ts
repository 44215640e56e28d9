import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { artifactTest, isRegenerated } from '../../bmad/artifacts.ts';
import { carryDeferredWork } from '../../bmad/deferred-work.ts';
import { projectPath, requireFile } from '../../bmad/folders.ts';
import type { Layout } from '../../bmad/layout.ts';
import { findRetrospective } from '../../bmad/retrospective.ts';
import { readInputBytes } from '../../limits.ts';
import type { Story, Tracker, TrackerKind } from '../tracker.ts';
import { addToBoard } from './add-stories.ts';
import { notOnBoard, reopenStory, withStatuses } from './edit.ts';
import { BOARD_NAMES, boardLayout, findBoards } from './find.ts';
import { carryBoard, finishBoard } from './merge.ts';
import { readBoard, readListings, statusOfListing } from './read.ts';
import { findStoryFiles, storyLocation } from './story-files.ts';

/** A sprint kept in sprint-status.yaml. */
export const sprintBoard: TrackerKind = {
  boardNames: BOARD_NAMES,
  find: findBoards,
  layout: boardLayout,
  hasEpics: true,
  suitsClassicSkills: true,
  open: openBoard,
  add: addToBoard,
};

/** `unwritten` stands for a board that is not on disk yet, and that can be read but not changed. */
export function openBoard(layout: Layout, unwritten?: Buffer): Tracker {
  const { board, storiesDir, deferredFile } = layout;
  const loadFile = (dir: string): Buffer => readInputBytes(requireFile(dir, board), 'board');
  const load = (dir: string): Buffer => unwritten ?? loadFile(dir);

  const isArtifact = artifactTest(layout);

  // An attempt asks for its story's file several times over.
  let last: { bytes: Buffer; stories: Story[] } | undefined;

  function storyFiles(dir: string): Map<string, string> {
    const bytes = load(dir);
    if (!last?.bytes.equals(bytes)) last = { bytes, stories: readBoard(bytes, board).stories };
    const folders = [storiesDir, storyLocation(dir, bytes) ?? storiesDir, posix.dirname(board)];
    const named = last.stories.flatMap(({ key, file }): [string, string][] => {
      const path = file && projectPath(dir, file);
      // A file among the product's own would let an edit of the story pass for work on it.
      return path?.endsWith('.md') && isArtifact(path) && existsSync(join(dir, path)) ? [[key, path]] : [];
    });
    return new Map([...named, ...findStoryFiles(dir, folders, last.stories)]);
  }

  function edit(dir: string, change: (before: Buffer) => Buffer): void {
    const before = loadFile(dir);
    const after = change(before);
    if (!after.equals(before)) writeFileAtomic.sync(join(dir, board), after);
  }

  return {
    layout,
    read: (dir) => readBoard(load(dir), board),
    statusOf(dir, key) {
      const listed = readListings(load(dir), board).get(key);
      return listed && statusOfListing(listed);
    },
    setStatus: (dir, key, status) =>
      edit(dir, (before) => {
        if (!readListings(before, board).has(key)) throw notOnBoard(board, key);
        return withStatuses(before, board, new Map([[key, status]]));
      }),
    reopen: (dir, key) => edit(dir, (before) => reopenStory(before, board, key)),
    statusInStoryFile: false,
    storyFile(dir, key) {
      const usual = posix.join(storiesDir, `${key}.md`);
      if (existsSync(join(dir, usual))) return { path: usual, exists: true };
      const found = existsSync(join(dir, board)) ? storyFiles(dir).get(key) : undefined;
      return { path: found ?? usual, exists: found !== undefined };
    },
    storyFiles,
    retrospectiveFile: (dir, epicId) => findRetrospective(dir, layout, epicId),
    isArtifact,
    sharedFiles: [board, deferredFile],
    isRegenerated: (path) => isRegenerated(layout, path),
    carry: (path, versions) => (path === board ? carryBoard(board, versions) : carryDeferredWork(versions)),
    finish: (path, versions, finished) =>
      path === board ? finishBoard(board, versions, finished) : carryDeferredWork(versions),
  };
}
