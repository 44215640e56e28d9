import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { exited, feed, recording } from './rig.ts';

const ENDINGS = {
  finished: `claude-background-bash claude-background-subagent claude-hook-denied claude-json-schema claude-json-schema-ignored
    claude-permission-denied claude-success claude-tool-use claude-unknown-skill claude-usage-warning
    codex-sandbox-denied codex-success codex-tool-use`,
  environment:
    'claude-401 claude-401-oauth claude-bad-model claude-low-credit claude-no-auth codex-401 codex-no-auth codex-quota',
  'usage limit': 'claude-429-usage-limit codex-429-usage-limit',
  transient: `claude-429-api-key claude-500 claude-529 claude-connection-refused
    codex-429-rate codex-500 codex-503-overloaded codex-529 codex-connection-refused-bounded`,
  'over budget': 'claude-max-budget',
  crashed: `claude-auto-unavailable claude-context-overflow claude-max-turns claude-sigint claude-sigterm
    codex-connection-refused codex-context-overflow codex-sigint codex-sigterm`,
};
const CUT_SHORT = ['claude-sigterm', 'codex-connection-refused', 'codex-sigint', 'codex-sigterm'];
const cases = Object.entries(ENDINGS).flatMap(([kind, names]) => names.split(/\s+/).map((name) => [name, kind]));
const replay = (name, options) => feed(name.split('-')[0], recording(name), options);

test('every recording has an expected ending', () => {
  expect(cases.map(([name]) => `${name}.jsonl`).sort()).toEqual(
    readdirSync(new URL('fixtures', import.meta.url)).sort(),
  );
});

test('the tools that Claude used are reported, less a call that was refused and the one that hands over a result', () => {
  const used = (name) => replay(name).report(exited(0)).toolsUsed;
  expect(['claude-tool-use', 'claude-permission-denied', 'claude-json-schema'].map(used)).toEqual([
    ['Write', 'Bash'],
    [],
    [],
  ]);
});

test.each(cases)('%s is %s, whatever the exit code', (name, kind) => {
  const reader = replay(name);
  expect(reader.isOver()).toBe(!CUT_SHORT.includes(name));
  for (const code of [0, 1, 143]) {
    const { ending, session } = reader.report(exited(code));
    expect(ending.kind).toBe(kind);
    expect(ending.spoiled === true).toBe(name.endsWith('context-overflow'));
    expect(session.id).toMatch(/^[\da-f-]{36}$/);
  }
});

test.each([
  ['claude-tool-use', 3750, 0.01512, undefined],
  ['claude-background-bash', 3750, 0.01512, undefined],
  ['claude-background-subagent', 5000, 0.02016, undefined],
  ['claude-sigterm', 1201, 0.00406, true],
  ['claude-401', 0, 0, undefined],
  ['codex-tool-use', 3150, 0.0336, true],
])('%s used %d tokens', (name, tokens, usd, estimated) => {
  expect(replay(name).progress().usage).toEqual({ tokens, usd: expect.closeTo(usd, 8), estimated });
});

test('the pane shows what each CLI does', () => {
  expect(replay('claude-tool-use').shown).toEqual([
    'Claude claude-opus-5-6',
    '> Write /project/a.txt',
    expect.stringMatching(/^ {4}File created/),
    '> Bash echo B > b.txt && cat a.txt',
    '    A',
    'Done.',
  ]);
  expect(replay('codex-tool-use').shown).toEqual([
    'Codex',
    '> Edit /project/a.txt',
    "> Run 'cat a.txt'",
    '    A',
    'Done.',
  ]);
});

test('a structured result is given only when there is one', () => {
  const output = (name) => replay(name, { structured: true }).report(exited(0)).output;
  expect(output('claude-json-schema')).toEqual({ status: 'done' });
  expect(output('claude-json-schema-ignored')).toBeUndefined();
});

test("Claude's limit ends when its event says", () => {
  expect(replay('claude-429-usage-limit').report(exited(1)).ending.resetsAt).toBe(1798899290_000);
});
