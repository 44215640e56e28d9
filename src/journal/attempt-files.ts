/** The files in an attempt's folder. */
export const ATTEMPT_FILES = {
  opening: 'opening.json',
  inputs: 'inputs.json',
  prompt: 'prompt.md',
  /** For a takeover. Stored runs have it under this name. */
  agentSetup: 'seat.json',
  /** Held by the runner from before `begun` exists until after `exit` does. People delete git's `*.lock` files by pattern. */
  lock: 'runner',
  /** Made before the agent starts, and only once. It holds the mark of the agent's processes. */
  begun: 'begun',
  stop: 'stop',
  /** What a person has said to each call that waited for approval, by its id. */
  verdicts: 'verdicts.json',
  stream: 'stream.jsonl',
  output: 'output.log',
  progress: 'progress.json',
  exit: 'exit.json',
  checks: 'checks.log',
  undone: 'undone.patch',
  /** Which of the sprint's documents it changed without owning them, and a folder with its versions of those. */
  overreach: 'overreach.json',
  undoneDocuments: 'undone',
  /** The story file as the attempt left it. */
  story: 'story.md',
  outcome: 'outcome.json',
  /** The conflict that catching up has left in the worktree. */
  conflict: 'conflict.json',
  fault: 'fault.txt',
  audit: 'audit.json',
  /** What it changed, from `readPatch`. No ref leads to the trees that the audit names, so git drops them in time. */
  change: 'change.diff',
} as const;
