import { readFileSync } from 'node:fs';
import { ARTIFACTS, createSprint } from './sprint.ts';

// Agent attempts are most of what an end-to-end test costs, so a test leaves out the steps that it is not about.

const STORY_FILES = {
  'ready-for-dev': (key) => `# Story ${key}\n\n## Tasks\n\n- [ ] Write the code\n- [ ] Test it\n`,
  review: (key) => `# Story ${key}\n\n## Tasks\n\n- [x] Write the code\n- [x] Test it\n`,
};

const boardAt = (status, keys) => ({
  'epic-1': 'in-progress',
  ...Object.fromEntries(keys.map((key) => [key, status])),
});

/** A board whose stories begin with dev. */
export const ready = (...keys) => boardAt('ready-for-dev', keys);

/** A board whose stories begin with their review, and land no code. */
export const inReview = (...keys) => boardAt('review', keys);

/** The needs of stories that have none. */
export const apart = (...keys) => Object.fromEntries(keys.map((key) => [key, []]));

/** Flags of `run`, with which a story lands straight after dev. */
export const UNREVIEWED = ['--skip', 'review'];

/** The built-in dev step as a file of the project, with fewer attempts. */
export const devWithAttempts = (attempts) => ({
  '.storyloop/steps/20-dev.md': readFileSync('steps/base/20-dev.md', 'utf8').replace(
    /^attempts: \d+$/m,
    `attempts: ${attempts}`,
  ),
});

/** As `createSprint`, with a story file for each story that the board has as ready for dev or in review. */
export function createBegunSprint({ board = ready('1-1-a'), files = {}, ...options } = {}) {
  const storyFiles = Object.entries(board)
    .filter(([, status]) => status in STORY_FILES)
    .map(([key, status]) => [`${ARTIFACTS}/${key}.md`, STORY_FILES[status](key)]);
  return createSprint({ ...options, board, files: { ...Object.fromEntries(storyFiles), ...files } });
}
