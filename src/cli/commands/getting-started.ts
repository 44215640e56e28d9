import { AGENT, BASE, BUDGET, type CommandSpec, DETACH, JOBS, JSON_OUTPUT, PULL, SCHEDULE, STEPS } from './spec.ts';

export const GETTING_STARTED: CommandSpec[] = [
  {
    usage: 'demo [dir]',
    summary: 'run a sample sprint with a scripted agent; needs no account',
    options: { ...DETACH, ...JSON_OUTPUT },
    examples: ['demo', 'demo ~/moon-almanac'],
    load: () => import('../demo.ts'),
  },
  {
    usage: 'init',
    summary: 'install the Claude Code skill and write a commented config',
    options: JSON_OUTPUT,
    examples: ['init'],
    load: () => import('../init.ts'),
  },
  {
    usage: 'doctor [selection...]',
    summary: 'check everything that a run needs',
    options: { ...AGENT, ...STEPS, ...PULL, ...BASE, ...JSON_OUTPUT },
    examples: ['doctor', 'doctor epic-2 --agent review=codex'],
    load: () => import('../doctor.ts'),
  },
  {
    usage: 'plan [selection...]',
    summary: 'show what would run, in what order, on which agent, and what it would take',
    options: {
      '--infer': 'have a read-only agent work out dependencies, and write .storyloop/plan.yaml',
      '--mermaid': 'print a Mermaid graph',
      ...JOBS,
      ...SCHEDULE,
      ...BUDGET,
      ...AGENT,
      ...STEPS,
      ...JSON_OUTPUT,
    },
    examples: ['plan', 'plan all --budget 50usd', 'plan all --mermaid', 'plan --infer'],
    load: () => import('../plan.ts'),
  },
];
