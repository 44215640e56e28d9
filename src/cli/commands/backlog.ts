import { AGENT, BUDGET, type CommandSpec, DETACH, JOBS, JSON_OUTPUT, NOTE, PULL, STEPS } from './spec.ts';

const SHARED = {
  '--fresh': 'ask the agent again, in place of an earlier answer',
  '--message <text>': 'the message of the commit that adds the stories',
  ...JOBS,
  ...AGENT,
  ...STEPS,
  ...NOTE,
  ...BUDGET,
  ...PULL,
  ...DETACH,
  ...JSON_OUTPUT,
};

export const BACKLOG: CommandSpec[] = [
  {
    usage: 'add <request...>',
    summary: 'turn a wish, a TODO list or a PRD into stories, in any git repository',
    options: {
      '-y, --yes': 'commit the stories without asking',
      '--run': 'then build them',
      '--epic <number>': 'add them to this epic (default: a new one)',
      ...SHARED,
    },
    examples: ['add "export invoices as CSV"', 'add TODO.md --yes --run', 'add docs/bugs.md --epic 2'],
    load: () => import('../add.ts'),
  },
  {
    usage: 'sweep [selection...]',
    summary: 'sort the open entries of deferred-work.md, and mend those worth doing',
    options: { '--dry-run': 'show the sorting, and write nothing', ...SHARED },
    examples: ['sweep', 'sweep epic-2 --dry-run', 'sweep DW-3 DW-10..DW-14 --budget 20usd'],
    load: () => import('../sweep.ts'),
  },
];
