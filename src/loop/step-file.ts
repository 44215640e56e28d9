import { existsSync } from 'node:fs';
import * as z from 'zod';
import { readChoices } from '../config/choice.ts';
import type { Json } from '../core/terms.ts';
import type { CheckSpec } from '../gates/check.ts';
import { readInput } from '../limits.ts';
import { type Problem, UserError } from '../problem.ts';
import { commandLine, duration, names, readEachField, text } from '../text/fields.ts';
import { schemaError } from '../text/json-schema.ts';
import { approveProblem } from './approve-field.ts';
import type { StepSource } from './folders.ts';
import { splitStepFile } from './front-matter.ts';
import { readGate } from './gate-field.ts';
import type { Scope, Step } from './loop.ts';
import { gateHas } from './loop.ts';
import { projectPaths } from './path-fields.ts';

/** A step as its file gives it. Its `needs`, `scope` and `stage` are settled once the whole loop is known. */
export interface Draft {
  step: Step;
  declared: { needs?: string[]; scope?: Scope };
  /** Some of the file could not be read, so what it seems to lack proves nothing. */
  damaged: boolean;
  /** A built-in step's schema, condition and prompt are checked by the tests, so no run checks them again. */
  builtIn?: boolean;
  bodyLine: number;
  /** The line of each check in `step.gate`. */
  gateLines: number[];
  lineOf(field: string): number | undefined;
}

export const STEP_FIELDS = {
  run: commandLine,
  ask: z.union([z.boolean(), text]),
  land: z.boolean(),
  needs: names,
  scope: z.enum(['story', 'epic', 'run']),
  when: z.union([text, z.boolean()]).transform(String),
  optional: z.boolean(),
  gate: z.unknown(),
  attempts: z.int().min(1).max(100),
  timeout: duration,
  retry: z.enum(['resume', 'fresh']),
  repair: text,
  agent: names.transform((list) => list.flatMap(readChoices)),
  mode: z.enum(['headless', 'interactive']),
  access: z.enum(['read', 'write']),
  tools: names,
  approve: names,
  writes: projectPaths,
  inputs: projectPaths,
  output: z.record(z.string(), z.unknown(), { error: 'a JSON Schema, written out here' }),
};

const KINDS = { run: 'command', ask: 'ask', land: 'land' } as const;

export function defaultStep(id: string, file: string): Step {
  return {
    id,
    file,
    kind: 'agent',
    body: '',
    needs: [],
    scope: 'story',
    stage: 'story',
    optional: false,
    gate: [],
    attempts: 3,
    timeoutMs: 60 * 60_000,
    retry: 'resume',
    access: 'write',
  };
}

/** Reads one step file. A bad one still gives a draft, so that the rest of the loop can be checked. */
export function readStepFile(source: StepSource, problems: Problem[]): Draft {
  try {
    return parseStep(source, problems);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    problems.push(...error.problems.map((problem) => ({ ...problem, file: source.label })));
    const step = defaultStep(source.id, source.label);
    return { step, declared: {}, damaged: true, bodyLine: 1, gateLines: [], lineOf: () => undefined };
  }
}

function parseStep({ id, path, label: file, builtIn }: StepSource, problems: Problem[]): Draft {
  if (!existsSync(path))
    throw new UserError({ message: 'The file is missing.', fix: 'Restore it, or the link to it.' });
  const { yaml, body, bodyLine } = splitStepFile(readInput(path, 'step file'), file);
  const before = problems.length;
  const given = readEachField(STEP_FIELDS, yaml.value ?? {}, yaml, problems);
  const damaged = problems.length > before;
  const lineOf = (field: string): number => yaml.lineOf([field]);
  const report = (field: string, message: string, fix: string): void => {
    problems.push({ file, line: lineOf(field), message, fix });
  };

  const { ask, land: _, needs, gate, timeout, output, approve, ...same } = given;
  const [chosen, second] = (['run', 'ask', 'land'] as const).filter((field) => given[field]);
  const kind = chosen ? KINDS[chosen] : 'agent';
  const checks = readGate(gate, yaml, problems);
  const step: Step = {
    ...defaultStep(id, file),
    // A repair runs between attempts, so a step that has one needs several.
    ...(kind !== 'agent' && !given.repair && { attempts: 1 }),
    ...same,
    ...(timeout && { timeoutMs: timeout }),
    ...(output && { output: output as Json }),
    ...(approve?.length ? { approve } : {}),
    kind,
    body: typeof ask === 'string' ? [ask, body].filter(Boolean).join('\n\n') : body,
    gate: checks.map(({ spec }) => spec),
  };

  // Built-in steps, and those that set a story's status, report in the story file. Their last message is not
  // passed on, so that a reviewer does not start from the developer's own account.
  if ((kind === 'agent' || kind === 'command') && !output && !builtIn && !gateHas(step, 'reaches'))
    step.givesText = true;
  for (const { message, fix } of (approve ?? []).flatMap((entry) => approveProblem(entry) ?? []))
    report('approve', message, fix);
  if (step.writes && step.access === 'read')
    report('writes', 'A step with "access: read" changes nothing, so it has no "writes".', 'Remove "access: read".');
  if (second) report(second, `A step cannot have both "${chosen}" and "${second}".`, 'Make them two steps.');
  for (const field of misplacedFields(step)) {
    report(field, `"${field}" has no meaning in a step with "${chosen}".`, 'Remove it.');
  }
  if (!damaged && !step.body && (kind === 'agent' || kind === 'ask')) {
    report('ask', `The step has no ${chosen ? 'question' : 'prompt'}.`, 'Write it below the front matter.');
  }
  const invalid = step.output && !builtIn && schemaError(step.output);
  if (invalid) report('output', `"output" is not a valid JSON Schema: ${invalid}.`, 'Correct the schema.');

  return {
    step,
    declared: { needs, scope: given.scope },
    damaged,
    builtIn,
    bodyLine: typeof ask === 'string' ? lineOf('ask') : bodyLine,
    gateLines: checks.map(({ line }) => line),
    lineOf,
  };
}

function misplacedFields(step: Step): (keyof Step)[] {
  if (step.kind === 'agent') return [];
  const misplaced: (keyof Step)[] = ['agent', 'tools', 'mode', 'approve'];
  if (step.kind !== 'command') misplaced.push('output', 'writes');
  if (step.kind === 'land') misplaced.push('when', 'optional');
  if (step.kind === 'ask') misplaced.push('repair');
  // An approval checks nothing, and a landing only runs the tests.
  const isIgnored = ({ name }: CheckSpec): boolean =>
    step.kind === 'ask' || (step.kind === 'land' && name !== 'verify');
  if (step.gate.some(isIgnored)) misplaced.push('gate');
  return misplaced.filter((field) => step[field]);
}
