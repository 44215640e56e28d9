import { readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { defaultConfig } from '../../src/config/defaults.ts';
import { loadConfig } from '../../src/config/load.ts';
import { CONFIG_FIELDS, configJsonSchema } from '../../src/config/schema.ts';
import { CONFIG_TEMPLATE } from '../../src/config/template.ts';
import { validateJson } from '../../src/text/json-schema.ts';
import { readYaml } from '../../src/text/yaml.ts';
import { project, refusal } from '../loop/project.ts';

const load = (text) => loadConfig(project({ '.storyloop/config.yaml': text }));
const uncommented = CONFIG_TEMPLATE.replace(/^.*\n/, '').replace(/^# /gm, '');

test('no file, the template and keys with nothing under them all mean the defaults', async () => {
  expect(await loadConfig(project())).toMatchObject({ jobs: 4, verifyJobs: 3, stallMs: 1_800_000, routes: [] });
  expect(await load(CONFIG_TEMPLATE)).toEqual(defaultConfig());
  expect(await load('routes:\nverify:\nagents:\n  claude:\n')).toEqual(defaultConfig());
});

test('the template shows every key, and is valid once uncommented, also with CRLF and a BOM', async () => {
  expect(Object.keys(readYaml(uncommented, 'f').value).sort()).toEqual(Object.keys(CONFIG_FIELDS).sort());
  const config = await load(uncommented);
  expect(config).toMatchObject({
    budget: { usd: 50, tokens: 20e6, ms: 28_800_000 },
    storyBudget: { usd: 10 },
    agents: { gemini: { kind: 'command', command: ['gemini', '--yolo'], sandbox: false } },
    notify: [{ kind: 'desktop' }, { kind: 'webhook' }, { kind: 'command', command: './scripts/tell-me' }],
  });
  expect(await load(`\ufeff${uncommented.replaceAll('\n', '\r\n')}`)).toEqual(config);
});

test('a single value stands for a list, and an empty verify means no tests', async () => {
  expect(await load('setup: npm ci\nverify: []\nnotify: https://example.com/x')).toMatchObject({
    setup: ['npm ci'],
    verify: [],
    notify: [{ kind: 'webhook', url: 'https://example.com/x' }],
  });
});

test('routes keep ids as typed, and give the model to the first agent only', async () => {
  const { routes } = await load(`routes:
  - { story: [2.10, 3.1], epic: epic-2, attempt: 2+, use: [claude, "codex:a:b"], model: opus, effort: high }
  - { step: review, epic: 1.10, complexity: low, attempt: 2, use: "codex, claude" }`);
  expect(routes).toEqual([
    {
      story: ['2.10', '3.1'],
      epic: ['2'],
      attempt: { from: 2 },
      use: [
        { name: 'claude', model: 'opus', effort: 'high' },
        { name: 'codex', model: 'a:b', effort: 'high' },
      ],
    },
    {
      step: ['review'],
      epic: ['1.10'],
      complexity: ['low'],
      attempt: { from: 2, to: 2 },
      use: [{ name: 'codex' }, { name: 'claude' }],
    },
  ]);
});

test('claude keeps its adapter with its own command, and kind lends it to another name', async () => {
  const { agents } = await load(`agents:
  claude: { command: "'/my tools/claude' --x", writable: ~/.cache }
  cheap: { kind: codex, price: { input: 1, output: 2 } }`);
  expect(agents.claude).toMatchObject({
    kind: 'claude',
    command: ['/my tools/claude', '--x'],
    sandbox: true,
    writable: [join(homedir(), '.cache')],
  });
  expect(agents.cheap).toMatchObject({ kind: 'codex', command: ['codex'], price: { input: 1, cached: 1, output: 2 } });
});

test('every problem comes at once, with its line and a suggestion', async () => {
  const text = 'jbos: 2\nstall: 30\nroutes:\n  - use: claud\nagents:\n  codex:\n    sandbx: false\nverify: false';
  expect(await refusal(() => load(text))).toEqual([
    expect.stringContaining('config.yaml:1: Unknown field "jbos". Did you mean "jobs"?'),
    expect.stringContaining(':2: "stall" cannot be 30. | Give a time with its unit'),
    expect.stringContaining(':4: There is no agent "claud". Did you mean "claude"?'),
    expect.stringContaining(':7: Unknown field "agents.codex.sandbx". Did you mean "sandbox"?'),
    expect.stringContaining(':8: "verify" cannot be false. | Give a list or text or a mapping of keys to values.'),
  ]);
});

test.each([
  ['- a', 'The file cannot be'],
  ['jobs: 0', 'at least 1'],
  ['routes: [{step: dev}]', '"routes.use" has no value'],
  ['routes: [{use: claude, complexity: hihg}]', 'Did you mean "high"?'],
  ['routes: [{use: claude, stpe: dev}]', 'Did you mean "step"?'],
  ['routes: [{use: claude, attempt: 3-2}]', 'such as 2'],
  ['routes: [{use: "claude:a", model: b}]', 'both here and in "use"'],
  ['routes: [{use: constructor}]', 'no agent "constructor"'],
  ['agents: {gemini: {mcp: true}}', 'has no command'],
  ['agents: {gemini: {command: g, sandbox: true}}', 'no sandbox'],
  ['agents: {codex: {mode: interactive}}', 'Only Claude'],
  ['budget: {usd: -1}', 'above zero'],
  ['budget:\n  usd:', '"budget.usd" has no value'],
  ['notify: [slack]', 'desktop, a URL'],
  ['notify: [{webhook: "file:///x"}]', 'http or https'],
  [`# ${'x'.repeat(300_000)}`, 'config size limit'],
])('refuses bad config %#', async (text, message) => {
  expect(await refusal(() => load(text))).toEqual([expect.stringContaining(message)]);
});

test('config.yml is not ignored in silence', async () => {
  await expect(loadConfig(project({ '.storyloop/config.yml': 'jobs: 1' }))).rejects.toThrow('config.yaml');
});

test('the schema for editors is current, and agrees with the reader', async () => {
  const schema = configJsonSchema();
  if (process.env.UPDATE_SCHEMA) writeFileSync('state/config.schema.json', JSON.stringify(schema, null, 2));
  expect(JSON.parse(readFileSync('state/config.schema.json', 'utf8'))).toEqual(schema);
  expect(validateJson(schema, readYaml(uncommented, 'f').value)).toEqual([]);
  expect(validateJson(schema, { jbos: 1 })).not.toEqual([]);
});

test('the documented examples load, and every key is documented', async () => {
  const page = readFileSync('docs/config.md', 'utf8');
  const examples = [...page.matchAll(/```yaml\n(.*?)```/gs)];
  expect(examples.length).toBeGreaterThan(2);
  for (const [, example] of examples) expect(await load(example)).not.toEqual(defaultConfig());
  for (const key of Object.keys(CONFIG_FIELDS)) expect(page).toContain(`| \`${key}\``);
});
