import { parse as parseYaml } from 'yaml';
import { shellWord } from '../../../text/plain.ts';
import { type Fields, fieldsOf, parseFields, stringsOf } from '../manifests.ts';
import { cached, type Project, readFirst } from '../project.ts';
import { asItIs, type Expansion } from './call.ts';
import { operands } from './words.ts';

/** Without its comments, JSONC is YAML, which allows the trailing commas too. */
export const denoConfig = cached((project, dir): Fields => {
  const text = readFirst(project, dir, ['deno.json', 'deno.jsonc']);
  return parseFields(text.replace(/("(?:[^"\\\n]|\\.)*")|\/\/.*|\/\*[\s\S]*?\*\//g, '$1'), parseYaml) ?? {};
});

export function expandDenoTask(project: Project, dir: string, [program, ...args]: string[]): Expansion | undefined {
  const [verb, name] = operands(args);
  if (program !== 'deno' || verb !== 'task' || name === undefined) return undefined;
  const task = fieldsOf(denoConfig(project, dir), 'tasks')[name];
  if (task === undefined) return { name, bodies: [], fault: `there is no task \`${name}\`` };
  const { command, dependencies } = fieldsOf(task);
  const lines = [
    ...stringsOf(dependencies).map((other) => `deno task ${shellWord(other)}`),
    ...stringsOf(command ?? task),
  ];
  return { name, bodies: lines.map((text) => ({ dir, text, standalone: asItIs })) };
}
