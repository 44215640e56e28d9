import { readFileSync } from 'node:fs';
import type * as z from 'zod';
import type { TaskPlan } from '../core/run-plan.ts';
import { writeRecord } from '../system/write-file.ts';
import { definitionSchema } from './definition-schema.ts';
import { upgradeDefinition } from './migrate-definition.ts';
import type { RunPaths } from './paths.ts';

/**
 * `definition.json`: what a run began with. Nothing in it changes, so nothing that an agent edits can change a gate.
 * `storyloop pr` adds the steps of the pull request, and `resume` adds what is new in the config's `copy`.
 */
export type Definition = z.infer<typeof definitionSchema>;

/** The settings that a run keeps. */
export type RunConfig = Definition['config'];

export type Paperwork = NonNullable<Definition['paperwork']>;

export function readDefinition({ definition }: Pick<RunPaths, 'definition'>): Definition {
  return definitionSchema.parse(upgradeDefinition(JSON.parse(readFileSync(definition, 'utf8'))));
}

export function writeDefinition({ definition: file }: Pick<RunPaths, 'definition'>, definition: Definition): void {
  writeRecord(file, definitionSchema.parse(JSON.parse(JSON.stringify(definition))));
}

/** The line of the board that a task may move. */
export function boardKeyOf(
  { epics }: Definition,
  { key, kind, flow, epic = '', change }: TaskPlan,
): string | undefined {
  if (change) return change.story;
  if (kind === 'story') return key;
  return flow === 'epic-end' ? epics[epic]?.retrospective?.key : undefined;
}
