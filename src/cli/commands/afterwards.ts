import { AGENT, BUDGET, type CommandSpec, DETACH, JSON_OUTPUT, NOTE, PULL, STEPS } from './spec.ts';

export const AFTERWARDS: CommandSpec[] = [
  {
    usage: 'report [story]',
    summary: 'print what was built, judged, decided and deferred, as Markdown',
    options: { '--run <run>': 'an earlier run', ...JSON_OUTPUT },
    examples: ['report', 'report 2.3', 'report --run 3 > report.md'],
    load: () => import('../report.ts'),
  },
  {
    usage: 'rework <story> <wish...>',
    summary: 'change a landed story, through dev and a fresh review, as a further commit',
    options: { ...AGENT, ...STEPS, ...NOTE, ...BUDGET, ...PULL, ...DETACH, ...JSON_OUTPUT },
    examples: ['rework 2.3 "sort newest first"'],
    load: () => import('../rework.ts'),
  },
  {
    usage: 'undo <story>',
    summary: 'take a landed story back to the backlog, as a new commit',
    options: {
      '--with-dependents': 'take back the landed stories that need it too',
      '--alone': 'leave those, as they work without it',
      ...{ ...AGENT, ...NOTE, ...BUDGET, ...DETACH, ...JSON_OUTPUT },
    },
    examples: ['undo 2.3', 'undo 2.3 --with-dependents'],
    load: () => import('../undo.ts'),
  },
];
