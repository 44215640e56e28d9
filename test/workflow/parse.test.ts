import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { UserError } from '../../src/problem.ts';
import { parseScript } from '../../src/workflow/parse.ts';
import { scriptOf } from './rig.ts';

function problemsOf(source) {
  try {
    parseScript(source, 'a.js');
    return [];
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return error.problems.map(({ file, line, message }) => `${file}:${line} ${message}`);
  }
}

test.each([
  ['return 1', /^a.js:1 .*no `export const meta`/],
  ["export let meta = { name: 'a' }", /no `export const meta`/],
  ["const name = 'a'\nexport const meta = {\n name }", /^a.js:3 .*literal/m],
  ["export const meta = { name: 'a', ...more }", /literal/],
  ["export const meta = { name: 'a', phases: [make()] }", /literal/],
  ["export const meta = { name: 'a', ['b']: 1 }", /literal/],
  ['export const meta = { name: `a$\x7b1}` }', /literal/],
  ['export const meta = [1]', /literal/],
  ["export const meta = { description: 'a' }", /no `name`/],
  [scriptOf("import fs from 'node:fs'"), /^a.js:2 .*cannot import/],
  [scriptOf("\nconst load = () => import('node:fs')"), /^a.js:3 .*cannot import/],
  [scriptOf('return import.meta.url'), /import\.meta/],
  [scriptOf('export default 1'), /^a.js:2 .*exports nothing/],
  [scriptOf('\nconst list: string[] = []'), /^a.js:3 Syntax error/],
  [scriptOf('}); (async () => {'), /^a.js:2 Syntax error/],
  [scriptOf(`return ${'['.repeat(200_000)}`), /Syntax error/],
])('a bad script is refused with its place (%#)', (source, expected) => {
  expect(problemsOf(source).join('\n')).toMatch(expected);
});

test('every problem is listed at once', () => {
  expect(problemsOf("import a from 'a'\nexport const meta = { name }\nexport function b() {}")).toHaveLength(3);
});

test('a script keeps its meaning with a hashbang, comments, CRLF and words that only look like code', async () => {
  const source = `#!/usr/bin/env node\r\n// export const meta\r\nexport const meta = { 'name': \`a\`, n: -1 };\r\nreturn [meta.n, await 'import("x")'] // end`;
  const { name, code } = parseScript(source, 'a.js');
  expect([name, await runInNewContext(code)()]).toEqual(['a', [-1, 'import("x")']]);
});

test('the agents that calls name are found without running them', () => {
  const { calls } = parseScript(scriptOf("agent('a', { agent: 'codex' })\nagent('b', options)"), 'a.js');
  expect(calls).toEqual([
    { agent: 'codex', line: 2 },
    { agent: undefined, line: 3 },
  ]);
});

test('any literal is a meta, and any text is either a script or a problem with a line', () => {
  fc.assert(
    fc.property(fc.jsonValue(), fc.string(), (value, text) => {
      expect(problemsOf(`export const meta = { name: 'a', more: ${JSON.stringify(value)} }`)).toEqual([]);
      for (const problem of problemsOf(scriptOf(text))) expect(problem).toMatch(/^a.js:\d+ /);
    }),
  );
});
