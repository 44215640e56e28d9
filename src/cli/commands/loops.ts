import { AGENT, BRANCH, BUDGET, type CommandSpec, DETACH, INPUT, JOBS, JSON_OUTPUT } from './spec.ts';

export const LOOPS: CommandSpec[] = [
  {
    usage: 'eject <step>',
    summary: 'copy a built-in step into .storyloop/steps/ for editing',
    options: { '--loop <name>': 'take it from base, bmad-classic or bmad-auto', ...JSON_OUTPUT },
    examples: ['eject review', 'eject dev --loop base', 'eject pr-review', 'eject undo/resolve'],
    load: () => import('../eject.ts'),
  },
  {
    usage: 'draft <goal...>',
    summary: 'have an agent draft a loop or a script for you to read; none of it is run',
    options: {
      '--script': 'draft a workflow script, in .claude/workflows/',
      '--name <name>': 'the name to run it by (default: from the goal)',
      '--agent <choice>...': 'who drafts it: name[:model][,fallback]',
      ...BUDGET,
      ...JSON_OUTPUT,
    },
    examples: [
      'draft "Upgrade our dependencies, and write release notes" --name upgrade',
      'draft --script "Audit each module for unchecked input"',
    ],
    load: () => import('../draft.ts'),
  },
  {
    usage: 'workflow <script>',
    summary: 'run a workflow script: a file, or the name of one in .claude/workflows/',
    options: {
      '--args <json>': "the value of the script's `args`",
      ...INPUT,
      ...JOBS,
      ...AGENT,
      ...BUDGET,
      ...BRANCH,
      ...DETACH,
      ...JSON_OUTPUT,
    },
    examples: ['workflow audit.js', `workflow find-bugs --args '{"scope":"src/api"}' --jobs 8 --budget 5Mtok`],
    load: () => import('../workflow.ts'),
  },
];
