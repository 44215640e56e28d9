import type { CommandSpec } from './spec.ts';

export const LOOPS: CommandSpec[] = [];
