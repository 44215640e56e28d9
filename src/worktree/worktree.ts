import { join } from 'node:path';
import type { LimitFunction } from 'p-limit';
import type { FileChange } from '../git/changes.ts';

/** What files and folders hold, by their paths from the top. */
export type Digests = Record<string, string>;

/** A task's hold on a worktree. It lasts, across runs, until the task's work has landed. */
export interface Lease {
  /** The task's key as a ref name. */
  name: string;
  /** The run that worked in it last. */
  run: string;
  /** Undefined for a worktree that holds no task's work. */
  branch?: string;
  /** The commit that the work is measured against. */
  base: string;
  /** The tree after setup. Undefined until the worktree is ready. */
  setupTree?: string;
  /** Files that were copied in, and the folders that setup installed into. They are never committed. */
  excluded: string[];
  /** What else setup made, and what the checks create on the untouched tree. It is committed only if added by force. */
  generated: string[];
  /** The untracked files that the worktree had when the task got it. */
  given: Digests;
  /** Files that are as the user's checkout has them, uncommitted. No snapshot holds that version. */
  inputs?: string[];
  /** Files that a merge left in conflict. */
  conflicts: string[];
  /** The first base, once the work has been put on another. */
  begunOn?: string;
  /** Its branch holds the work as a commit, for a person to look at or add to. */
  shelved?: boolean;
  /** Set while the files are not the task's own (as in a landing): what to go back to after a crash. */
  restore?: Restore;
}

export interface Restore {
  tree: string;
  lease?: Pick<Lease, 'base' | 'setupTree' | 'conflicts'>;
}

/** The setup that last ran in a worktree. */
export interface SetupRecord {
  /** A digest of the commands, and of the manifests and lockfiles that they read. */
  fingerprint: string;
  /** The folders that it installed into, from the top. They are kept for as long as the fingerprint holds. */
  installed: string[];
  /** The index of the first command that wrote anywhere else. It may build from the source, so it runs for every tree. */
  repeatFrom: number;
  /** The untracked files that such commands wrote. If what prepares each tree writes them all too, they need not run. */
  built?: string[];
  /** A digest of the names of the installed packages. It changes if someone installs or removes one by hand. */
  packages?: string;
  /** The commit that it ran on. */
  commit?: string;
}

export interface WorktreeRecord {
  /** It is for running the project's checks, and no agent ever works in it. */
  forChecks?: boolean;
  setup?: SetupRecord;
  lease?: Lease;
}

/** The files of a worktree at one moment. */
export interface Snapshot {
  /** A tree, or a commit that stands for its tree. */
  tree: string;
  /** Against the lease's base. */
  changes: FileChange[];
  /** What the tree lacks because it must not or cannot be recorded, with what to do about it. */
  unfit: string[];
}

export interface Worktree {
  /** A small number, for ports and database names. */
  slot: number;
  dir: string;
  projectDir: string;
  /** The top of the user's checkout. */
  checkout: string;
  /** Git's own folder for it. */
  adminDir: string;
  /** Our files about it. */
  metaDir: string;
  record: WorktreeRecord;
  /** Steps that overlap take turns at its index. */
  queue: LimitFunction;
}

export type Leased = Worktree & { record: { lease: Readonly<Lease> } };

/** Holds the shared files and the ignored artifacts as the worktree received them. */
export function baseCopies({ metaDir }: Worktree): string {
  return join(metaDir, 'base');
}

export function workRef(run: string, name: string): string {
  return `refs/storyloop/${run}/work/${name}`;
}

export function recordFile({ metaDir }: Pick<Worktree, 'metaDir'>): string {
  return join(metaDir, 'record.json');
}
