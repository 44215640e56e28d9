import type { Configured } from '../bmad/install.ts';
import type { Layout } from '../bmad/layout.ts';
import type { ListedStory } from '../bmad/listed-story.ts';
import type { Problem } from '../problem.ts';
import type { Versions } from '../text/versions.ts';

export const STATUSES = ['backlog', 'ready-for-dev', 'in-progress', 'review', 'done'] as const;
export type Status = (typeof STATUSES)[number];

export interface Story extends ListedStory {
  /** Normalised: one of STATUSES, or else the board's own word, which is never run. */
  status: string;
  /** Its status says that nobody will do it: cancelled, superseded, moved and the like. */
  dropped: boolean;
  line: number;
  /** Why it may not run although it is open, as when it is listed twice with different statuses. */
  hold?: Problem;
  /** The board's own `depends_on` entries, as written, where it has them. */
  declaredNeeds?: string[];
  /** Likewise its `blocks` entries: the stories that need this one. */
  declaredBlocks?: string[];
  /** Where the board says that its file is. */
  file?: string;
  description?: string;
  /** From stories.yaml: text to add to its prompts, and where a person must approve. */
  instructions?: string;
  checkpoints?: ('spec' | 'done')[];
}

export interface Epic {
  id: string;
  /** Its line on the board, if it has one. */
  key?: string;
  status?: string;
  title?: string;
  retrospective?: { key: string; open: boolean };
}

export interface Sprint {
  /** In board order, each key once. */
  stories: Story[];
  epics: Epic[];
  /** Entries that are neither story, epic nor retrospective. They are shown and never run. */
  others: { key: string; status: string; line: number }[];
}

/** What a landing finishes, or takes back to the backlog. */
export type Finished = { story: string } | { retrospectiveOf: string } | { undone: string };

export interface StoryDraft {
  title: string;
  text: string;
  criteria: string[];
  /** A number is the index of another draft. Text is the key or number of a story on the board. */
  needs: (number | string)[];
}

export interface Addition {
  stories: StoryDraft[];
  /** The number of an epic that has stories, or the title of a new one. A spec folder is one epic, and ignores it. */
  epic: { id: string } | { title: string };
}

export interface Added {
  /** The whole new content of each file, by its path in the project. */
  files: Map<string, Buffer>;
  /** The key of each story, in the order of the drafts. */
  keys: string[];
}

/** The part of the config that says where the sprint is. */
export interface SprintSettings {
  board?: string;
  epics?: string[];
}

/** One way to record a sprint: how a project's is found, and what it asks of the loop. */
export interface TrackerKind {
  /** What the file that lists the stories is called. */
  boardNames: string[];
  /** The project's likeliest such file. If there are several, the user must name one. */
  find(projectDir: string, configured: Configured): string[];
  layout(projectDir: string, board: string, configured: Configured): Omit<Layout, 'tracker' | 'epicsFiles'>;
  /** Its stories are described in epics files. */
  hasEpics: boolean;
  /** BMAD's create-story and dev-story can work on it. */
  suitsClassicSkills: boolean;
  /** A folder under steps/ that it adds to the built-in loops. */
  steps?: string;
  open(layout: Layout): Tracker;
  /** The drafts are checked: each follows those that it needs, and names other stories by key. The board may be yet to be made. */
  add(dir: string, layout: Layout, addition: Addition, settings: SprintSettings): Added;
}

/**
 * All that the rest of storyloop knows of how a project records its sprint.
 * `dir` is the project's folder, in the user's checkout or in a worktree. Bad input throws a UserError.
 */
export interface Tracker {
  layout: Layout;
  read(dir: string): Sprint;
  /** The normalised status of a story or a retrospective, or undefined if it is not listed. */
  statusOf(dir: string, key: string): string | undefined;
  /** Changes the status word and no other byte. */
  setStatus(dir: string, key: string, status: Status): void;
  /** Sets a story back to the backlog, and its epic's status to match. No other byte changes. */
  reopen(dir: string, key: string): void;
  /** Each status lies in its story's own file, which git merges, and not in a shared one. */
  statusInStoryFile: boolean;
  /** Where the story's file is, or else where it is to be written, relative to `dir`. */
  storyFile(dir: string, key: string): { path: string; exists: boolean };
  /** The files of all the stories that have one, by key, for the cost of one search. */
  storyFiles(dir: string): Map<string, string>;
  /** The epic's retrospective document, relative to `dir`. */
  retrospectiveFile(dir: string, epicId: string): string | undefined;
  /** Whether a path is the sprint's paperwork rather than the product. */
  isArtifact(path: string): boolean;
  /** Files that every story writes. Git never merges them: `carry` and `finish` do. */
  sharedFiles: string[];
  /** Whether a path is a summary that any story rewrites, so that in a conflict the later version will do. */
  isRegenerated(path: string): boolean;
  /**
   * Applies to `onto` what changed in a shared file since `base`. It never conflicts, and repeating it changes
   * nothing.
   */
  carry(path: string, versions: Versions): Buffer | undefined;
  /**
   * A shared file as a landing leaves it. `changed` is an agent's copy, so of the board only what `finished`
   * is entitled to is taken: its own line becomes done, its epic's line moves, a retrospective's action items come along.
   * With nothing finished, the board is `onto`.
   */
  finish(path: string, versions: Versions, finished: Finished | undefined): Buffer | undefined;
}
