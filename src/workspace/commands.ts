export interface Command {
  /** Relative to the project's folder; `.` for the folder itself. */
  dir: string;
  /** A shell command line. */
  run: string;
}

export interface ProjectCommands {
  setup: Command[];
  verify: Command[];
  /** The manifests and lockfiles whose change calls for setup to run again. */
  setupInputs: string[];
  /** Where `verify` is empty though the project has tests, one of their files. */
  unrunTest?: string;
}
