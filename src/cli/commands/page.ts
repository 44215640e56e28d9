import type { CommandSpec } from './spec.ts';

export const PAGE: CommandSpec[] = [];
