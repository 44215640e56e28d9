import type { CommandSpec } from './spec.ts';

export const SCRIPTS: CommandSpec[] = [];
