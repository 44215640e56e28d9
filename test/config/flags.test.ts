import { expect, test } from 'vitest';
import { defaultConfig } from '../../src/config/defaults.ts';
import { parseAgentFlags, parseBudgetFlags } from '../../src/config/flags.ts';
import { checkRouteSteps, checkStepAgents } from '../../src/config/names.ts';
import { refusal } from '../loop/project.ts';

const config = defaultConfig();
const steps = ['dev', 'review'];

test('agent flags for a step come before general ones, and later before earlier', () => {
  expect(parseAgentFlags(['review=codex,claude:opus', 'codex', 'claude:a=b'], config, steps)).toEqual([
    { step: ['review'], use: [{ name: 'codex' }, { name: 'claude', model: 'opus' }] },
    { use: [{ name: 'claude', model: 'a=b' }] },
    { use: [{ name: 'codex' }] },
  ]);
});

test('unknown steps and agents are all named', async () => {
  expect(await refusal(() => parseAgentFlags(['reveiw=codx', 'dev='], config, steps))).toEqual([
    expect.stringContaining('Did you mean "review"?'),
    expect.stringContaining('Did you mean "codex"?'),
    expect.stringContaining('no agent ""'),
  ]);
  const routes = [{ step: ['dev', 'qa'], use: [] }];
  expect(checkRouteSteps({ ...config, routes }, steps)).toMatchObject([{ message: expect.stringContaining('"qa"') }]);
  expect(checkStepAgents(config, [{ file: 'a.md', agent: [{ name: 'codex' }, { name: 'x' }] }])).toMatchObject([
    { file: 'a.md', message: 'There is no agent "x".' },
  ]);
});

test.each([
  [['20usd,5Mtok', '8h'], { usd: 20, tokens: 5e6, ms: 28_800_000 }],
  [['$0.5', '1.5ktok', '1h30m'], { usd: 0.5, tokens: 1500, ms: 5_400_000 }],
  [[], {}],
])('reads the budget %j', (flags, budget) => {
  expect(parseBudgetFlags(flags)).toEqual(budget);
});

test.each(['20', '5M', '0usd', '-1usd', '', '$1,000', 'abc 5m', '999d'])('refuses the budget "%s"', (flag) => {
  expect(() => parseBudgetFlags([flag])).toThrow('20usd, 5Mtok or 8h');
});
