import { expect, test } from 'vitest';
import { defaultAgent, defaultConfig } from '../../src/config/defaults.ts';
import { agentsFor } from '../../src/core/routes.ts';
import { planCall } from '../../src/workflow/call.ts';

const config = defaultConfig();
config.agents.gemini = { ...defaultAgent('command'), command: ['gemini', '--model={model}'] };
const plan = (options, prompt = 'Look') => planCall({ type: 'agent', realm: 0, id: 1, prompt, options }, config);

test('a key follows what is asked, and not how it is labelled or in what order it is written', async () => {
  const { key } = await plan({ schema: { type: 'object', required: [] } });
  expect((await plan({ label: 'x', phase: 'y', schema: { required: [], type: 'object' } })).key).toBe(key);
  const others = [{}, { model: 'opus' }, { effort: 'low' }, { agent: 'codex' }, { isolation: 'worktree' }];
  const plans = await Promise.all([...others.map((options) => plan(options)), plan({}, 'Leap')]);
  expect(new Set([key, ...plans.map((each) => each.key)]).size).toBe(7);
});

test.each([
  [{ model: 'opus' }, ['codex:big', 'gemini', 'claude:opus']],
  [{ model: 'gpt-5' }, ['codex:gpt-5', 'gemini:gpt-5', 'claude']],
  [{ model: 'inherit' }, ['codex:big', 'gemini', 'claude']],
  [{ agent: 'claude', model: 'my-proxy' }, ['claude:my-proxy']],
  [{ agent: 'codex' }, ['codex:big']],
  [{ label: 'judge' }, ['claude:haiku']],
])('a call with %j goes to %j', async (options, expected) => {
  const routes = [
    { story: ['judge'], use: [{ name: 'claude', model: 'haiku' }] },
    { step: ['call'], use: [{ name: 'codex', model: 'big' }, { name: 'gemini' }, { name: 'claude' }] },
  ];
  const agents = agentsFor({ plan: { routes }, settings: { flagRoutes: [] } }, await plan(options), { id: 'call' }, 1);
  expect(agents.map(({ name, model }) => (model ? `${name}:${model}` : name))).toEqual(expected);
});

test.each([
  [{}, 7, /text as its prompt/],
  ['opus', 'Look', /an object as its options/],
  [{ isolation: 'remote' }, 'Look', /'worktree'/],
  [{ agent: 'codx' }, 'Look', /Did you mean "codex"/],
  [{ schema: { type: 'thing' } }, 'Look', /Schema is not valid/],
])('a call with %j and %j is refused', (options, prompt, expected) =>
  expect(plan(options, prompt)).rejects.toThrow(expected),
);
