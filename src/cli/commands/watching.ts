import { type CommandSpec, JSON_OUTPUT } from './spec.ts';

export const WATCHING: CommandSpec[] = [
  {
    usage: 'status [run]',
    summary: 'show the latest run, or an earlier one',
    options: JSON_OUTPUT,
    examples: ['status'],
    load: () => import('../status.ts'),
  },
];
