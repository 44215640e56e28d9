import { relative, resolve } from 'node:path';
import * as z from 'zod';
import type { Json } from '../../core/terms.ts';
import { readInput } from '../../limits.ts';
import { UserError } from '../../problem.ts';
import { fields, listOf, text } from '../../text/fields.ts';
import { schemaError, validateJson } from '../../text/json-schema.ts';
import { clip } from '../../text/plain.ts';
import { readYaml } from '../../text/yaml.ts';
import type { Check, StepContext } from '../check.ts';
import { findIds, isPattern, missingIds } from '../covers.ts';
import { bullets, fail, firstOf, PASS } from '../evidence.ts';
import { matchFiles, type Stamps, stampFiles, writtenSince } from '../stamps.ts';

type Covers = { file: string; ids: string };
type Args = { path: string; contains?: string[]; format?: 'json' | 'yaml'; schema?: Json; covers?: Covers };
type Noted = { step: Stamps; attempt: Stamps };

const jsonSchema = z.record(z.string(), z.json(), { error: 'a JSON Schema, written out here' }).check((context) => {
  const error = schemaError(context.value);
  if (error) context.issues.push({ code: 'custom', input: context.value, message: `a valid JSON Schema (${error})` });
});

export const file: Check<Args> = {
  args: z
    .union([
      text,
      fields({
        path: text,
        contains: listOf(z.string().min(1)).optional(),
        format: z.enum(['json', 'yaml']).optional(),
        schema: jsonSchema.optional(),
        covers: fields({
          file: text,
          ids: text.refine(isPattern, String.raw`a regular expression for one id, such as 'FR-\d+'`),
        }).optional(),
      }),
    ])
    .transform((given) => (typeof given === 'string' ? { path: given } : given)),

  templates: ({ path, contains = [], covers }) => [path, ...contains, ...(covers ? [covers.file] : [])],

  owns: ({ path }, { dir, render }) => matchFiles(dir, render(path)).map((each) => relative(dir, resolve(dir, each))),

  note({ path }, context, { earlier, fresh }): Noted {
    const attempt = stampMatches(context.render(path), context.dir);
    return { step: fresh || !earlier ? attempt : (earlier as Noted).step, attempt };
  },

  judge(args, context, noted) {
    const pattern = context.render(args.path);
    const now = stampMatches(pattern, context.dir);
    const { step, attempt } = (noted ?? { step: now, attempt: now }) as Noted;
    if (Object.keys(now).length === 0) return fail(`There is no file ${pattern}.`, 'Write it at exactly that path.');
    if (writtenSince(attempt, now).length === 0) {
      return fail(
        `${firstOf(Object.keys(now))} was not written in this attempt.`,
        'A file left from before does not count. Write it again, even if its content stays the same.',
      );
    }
    // Of a glob's files, all that the step wrote must be right, and not only those of its last attempt.
    const written = writtenSince(step, now).map((path) => ({ path, content: read(path, context.dir) }));
    const faults = written.flatMap(({ path, content }) => contentFaults(path, content, args, context));
    const contents = written.map(({ content }) => content);
    if (args.covers) faults.push(...coverageFaults(pattern, contents, args.covers, context));
    return faults.length === 0 ? PASS : fail(faults.slice(0, 30).join('\n'), 'Correct this and write the file again.');
  },
};

function contentFaults(path: string, content: string, args: Args, context: StepContext): string[] {
  if (!content.trim()) return [`${path} is empty.`];
  const lines = content.replaceAll('\r\n', '\n');
  const faults = (args.contains ?? [])
    .map((template) => context.render(template))
    .filter((wanted) => !lines.includes(wanted))
    .map((wanted) => `${path} does not contain ${JSON.stringify(wanted)}.`);
  if (!args.format && !args.schema) return faults;

  const format = args.format ?? (/\.ya?ml$/i.test(path) ? 'yaml' : 'json');
  let value: unknown;
  try {
    value = format === 'json' ? JSON.parse(content) : readYaml(content, path, { foreign: true }).value;
  } catch (error) {
    const { message } = error as Error;
    return [...faults, error instanceof UserError ? message : `${path} is not valid JSON: ${clip(message, 200)}`];
  }
  const errors = args.schema ? validateJson(args.schema, value) : [];
  if (errors.length > 0) faults.push(`${path} does not fit its schema: ${firstOf(errors)}\n${bullets(errors)}`);
  return faults;
}

function coverageFaults(pattern: string, contents: string[], covers: Covers, context: StepContext): string[] {
  const source = context.render(covers.file);
  const sources = matchFiles(context.dir, source);
  if (sources.length === 0) return [`There is no file ${source}, whose ids ${pattern} must cover.`];
  const ids = findIds(sources.map((path) => read(path, context.dir)).join('\n'), covers.ids);
  if (ids.length === 0) return [`No id in ${source} matches ${covers.ids}, so there is nothing to cover.`];
  const missing = missingIds(ids, contents);
  if (missing.length === 0) return [];
  return [`${pattern} leaves out ${missing.length} of the ids in ${source}: ${clip(missing.join(', '), 2000)}`];
}

function stampMatches(pattern: string, dir: string): Stamps {
  return stampFiles(dir, matchFiles(dir, pattern));
}

function read(path: string, dir: string): string {
  return readInput(resolve(dir, path), 'checked file');
}
