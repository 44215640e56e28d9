export interface Command {
  /** Relative to the project's folder; `.` for the folder itself. */
  dir: string;
  /** A shell command line. */
  run: string;
}

/** In the order in which they run: the cheapest first. */
export type CheckKind = 'format' | 'lint' | 'types' | 'build' | 'test';

/** One of the project's own checks. */
export interface CheckCommand extends Command {
  kind: CheckKind;
}

/** A command of the project that is not run. */
export interface LeftOutCommand extends Command {
  /** Completes "It is left out, since …", as in "it needs a browser". */
  reason: string;
}

/** A folder whose tests no command runs. */
export interface UncoveredFolder {
  dir: string;
  /** One of its test files, from the project's folder. */
  example: string;
}

/** A file of CI's that does not parse, so that its checks are not known. */
export interface UnreadFile {
  file: string;
  line?: number;
  /** A whole sentence. */
  reason: string;
}

export interface DetectedCommands {
  /** Installs. Their result depends only on `setupInputs`, so a checkout can be reused while those are unchanged. */
  setup: Command[];
  /** What depends on the source, and so runs again for every new tree, after setup and before the checks. */
  prepare: Command[];
  verify: CheckCommand[];
  /** The manifests and lockfiles whose change calls for setup to run again. */
  setupInputs: string[];
  /** The folders that setup installs into, from the project's folder. They may be kept from one tree to the next. */
  installed: string[];
  leftOut: LeftOutCommand[];
  uncovered: UncoveredFolder[];
  unread?: UnreadFile[];
}
