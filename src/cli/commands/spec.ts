export interface CommandSpec {
  usage: string;
  summary: string;
  /** Flags and their descriptions. Flags that end in `...` may be repeated; those with no description are internal. */
  options?: Record<string, string>;
  examples: string[];
  /** The action takes the arguments, the options and the list of all commands. It may return an exit code. */
  load(): Promise<{ default: (...args: never[]) => unknown }>;
}

export const JSON_OUTPUT = { '--json': 'print a JSON document' };
export const JOBS = { '-j, --jobs <n>': 'agents at once (default: 4)' };
export const SCHEDULE = {
  '--no-infer': "follow the board's order where stories declare no needs",
  '--no-ahead': 'start a story only once its needs have landed',
};
export const AGENT = { '--agent <choice>...': '[step=]name[:model][,fallback]; may be repeated' };
export const BUDGET = { '--budget <cap>...': 'a cap such as 20usd, 5Mtok, 8h, or 80% of the week; may be repeated' };
export const BRANCH = { '--branch <name>': 'deliver to this new branch' };
export const BASE = { '--base <branch>': 'the branch that the pull request goes into' };
export const PULL = {
  '--pr': 'end as a pull request: push to a new branch, and see CI through',
  '--no-pr': 'push nothing, whatever the config says',
};
export const NOTE = { '--note <text>': 'add this to every prompt' };
export const DETACH = { '--detach': 'run in the background' };
const LOOP = { '--loop <name>': 'base, bmad-classic, bmad-auto, a name in .storyloop/loops/, or a folder' };
export const INPUT = { '--input <path>...': 'give agents this file, folder or glob as it is, committed or not' };
export const STEPS = {
  ...LOOP,
  '--skip <step>...': 'leave a step out',
  '--with <step>...': 'add an optional step, such as tests',
};
