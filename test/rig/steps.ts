import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';

export const step = (fields, body = 'Do it.') => `---\n${stringify(fields)}---\n${body}\n`;

export const under = (dir, files) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`${dir}/${name}`, text]));

/** The files of a loop named `mine`, with these steps of run scope in this order. `body` is a step's prompt. */
export const runLoop = (steps) =>
  Object.fromEntries(
    Object.entries(steps).map(([id, { body, ...fields }], index) => [
      `.storyloop/loops/mine/${index + 1}-${id}.md`,
      step({ scope: 'run', ...fields }, body),
    ]),
  );

export function exampleFiles(name) {
  const dir = join('examples/loops', name);
  return Object.fromEntries(readdirSync(dir).map((file) => [file, readFileSync(join(dir, file), 'utf8')]));
}

/** A schema of an object with this one field. */
export const having = (field, type = 'string') => ({
  type: 'object',
  required: [field],
  properties: { [field]: { type } },
});

export const stepsCalled = ({ puppet }) => puppet.calls.map((call) => call.step);

/** The results that a prompt hands on. */
export const resultsIn = ({ prompt }) => JSON.parse(/<results>(.*)<\/results>/s.exec(prompt)[1]);
