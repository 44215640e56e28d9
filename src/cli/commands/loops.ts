import { BUDGET, type CommandSpec, JSON_OUTPUT } from './spec.ts';

export const LOOPS: CommandSpec[] = [
  {
    usage: 'eject <step>',
    summary: 'copy a built-in step into .storyloop/steps/ for editing',
    options: { '--loop <name>': 'take it from base, bmad-classic or bmad-auto', ...JSON_OUTPUT },
    examples: ['eject review', 'eject dev --loop base'],
    load: () => import('../eject.ts'),
  },
  {
    usage: 'draft <goal...>',
    summary: 'have an agent draft a loop for you to read; none of it is run',
    options: {
      '--name <name>': 'its folder in .storyloop/loops/ (default: from the goal)',
      '--agent <choice>...': 'who drafts it: name[:model][,fallback]',
      ...BUDGET,
      ...JSON_OUTPUT,
    },
    examples: ['draft "Upgrade our dependencies, and write release notes" --name upgrade'],
    load: () => import('../draft.ts'),
  },
];
