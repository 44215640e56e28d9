import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { until } from '../rig/sprint.ts';
import { createWorkflow, scriptOf } from '../workflow/rig.ts';

const example = (name) => resolve(import.meta.dirname, '../../examples/scripts', name);
const NUMBER = "{ type: 'object', required: ['n'], properties: { n: { type: 'integer' } } }";

test('a script that only reads gets its answers, prints its result, runs no test and leaves nothing behind', async () => {
  const flow = await createWorkflow(
    `const text = await agent(args.task)
    const { n } = await agent('count', { schema: ${NUMBER}, agent: 'understudy', model: 'opus', effort: 'low' })
    return { text, n }`,
    { config: { verify: ['touch "$HOME/tested"'] } },
  );
  flow.on('count', (call) => call.output({ n: call.attempt === 1 ? 'three' : 3 }));

  const { stdout } = await flow.exits(0, 'workflow', 'probe.js', '--args', '{"task": "say {{ hi }} $x"}');

  expect(stdout).toContain('"text": "SAY {{ HI }} $X"');
  expect((await flow.status()).result).toEqual({ text: 'SAY {{ HI }} $X', n: 3 });
  expect(flow.puppet.calls[2]).toMatchObject({
    agent: 'understudy',
    env: { STORYLOOP_MODEL: 'opus', STORYLOOP_EFFORT: 'low' },
    prompt: expect.stringContaining('/n must be integer'),
  });
  expect([flow.subjects(), flow.exists('../home/tested')]).toEqual([[], false]);
  expect(flow.git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
  await flow.exits(0, 'resume');
  expect(flow.tasks()).toHaveLength(3);
});

test('an agent type that is not there is refused with its line before any call is paid for', async () => {
  const flow = await createWorkflow("await agent('a')\nawait agent('b', { agentType: 'Explor' })");
  expect((await flow.exits(2, 'workflow', 'probe.js')).stderr).toMatch(/probe.js:3.*Did you mean "Explore"/s);
  expect(flow.tasks()).toEqual([]);
});

test('a call that fails gives null, and one whose result never fits throws', async () => {
  const flow = await createWorkflow(
    `return Promise.all([agent('crash'), agent('block'), agent('misfit', { schema: ${NUMBER} }).catch((e) => e.message)])`,
  );
  flow.on('crash', (call) => call.exit(1));
  flow.on('block', (call) => call.block('No key.'));
  const { result } = await flow.json(0, 'workflow', 'probe.js');
  expect(result).toEqual([null, null, expect.stringMatching(/"misfit" failed.*not valid/)]);
  expect((await flow.exits(2, 'retry', (await flow.status()).tasks[1].key)).stderr).toContain('is over');
});

test('calls share a worktree, and all that they changed lands as one commit, awaited or not', async () => {
  const flow = await createWorkflow("await agent('a'); agent('b')");
  flow.on('a', (call) => call.write('a.txt', 'a'));
  flow.on('b', (call) => call.write('b.txt', `${call.read('a.txt')}b`));
  await flow.exits(0, 'workflow', 'probe.js');
  expect([flow.subjects(), flow.read('b.txt'), flow.git('status', '--porcelain')]).toEqual([
    ['chore: probe'],
    'ab',
    '',
  ]);
});

test('changes that break the tests do not land, until a call that is added mends them', async () => {
  const flow = await createWorkflow("await agent('break')", { config: { verify: ['false', 'test ! -e broken'] } });
  flow.on('break', (call) => call.write('broken', 'x'));
  flow.on('mend', (call) => call.sh('mv broken mended'));
  expect((await flow.exits(3, 'workflow', 'probe.js')).stdout).toContain('test ! -e broken');
  expect(flow.subjects()).toEqual([]);

  flow.rewrite("await agent('break'); await agent('mend')");
  expect((await flow.exits(0, 'resume')).stdout).toContain('it failed before the run began: false');
  expect([flow.tasks(), flow.git('show', '--format=', '--name-only')]).toEqual([['break', 'mend'], 'mended']);
});

test('isolated calls begin with the current files and are merged back, and a conflict is kept on a branch', async () => {
  const flow = await createWorkflow(`await agent('start')
    await parallel(['top', 'end', 'rival'].map((task) => () => agent(task, { isolation: 'worktree' })))
    return agent('read')`);
  flow.on('start', (call) => call.write('list', '1\n2\n3\n4\n5\n'));
  flow.on('read', (call) => call.print(call.read('list')));
  const held = Promise.all(['top', 'end', 'rival'].map(flow.hold));
  const running = flow.json(0, 'workflow', 'probe.js');
  const [top, end, rival] = await held;
  top.edit('list', (text) => text.replace('1', 'top'));
  end.edit('list', (text) => text.replace('5', 'end'));
  rival.edit('list', (text) => text.replace('1', 'rival'));
  top.exit();
  end.exit();
  await until(() => expect(flow.ended()).toBe(3));
  rival.exit();

  const { result, notices } = await running;
  expect(result).toBe('top\n2\n3\n4\nend');
  expect([flow.read('list'), flow.subjects()]).toEqual([`${result}\n`, ['chore: probe']]);
  expect(notices).toMatchObject([{ text: expect.stringMatching(/"rival" were not merged.*in list/) }]);
  expect(flow.git('show', `${notices[0].fix.split(' ').at(-1)}:list`)).toBe('rival\n2\n3\n4\n5');
});

test("a saved script runs by its name, the project's before the user's, and can start another", async () => {
  const files = { '.claude/workflows/one.js': scriptOf("return workflow('mine', 'hi')", 'audit') };
  const flow = await createWorkflow('', { files });
  const saved = join(flow.env.HOME, '.claude/workflows');
  mkdirSync(saved, { recursive: true });
  writeFileSync(join(saved, 'audit.js'), scriptOf("return 'hidden'", 'audit'));
  writeFileSync(join(saved, 'mine.js'), scriptOf('return agent(args)', 'mine'));
  expect((await flow.json(0, 'workflow', 'audit')).result).toBe('HI');
  expect((await flow.exits(2, 'workflow', 'audti')).stderr).toContain('Did you mean "audit"?');
});

test('what is wrong before the start is listed at once, and no run is made', async () => {
  const flow = await createWorkflow("await agent('a')\nawait agent('b', { agent: 'pupet' })");
  const { problems } = await flow.json(2, 'workflow', 'probe.js', '--args', '{a}');
  expect(problems).toMatchObject([{ message: expect.stringContaining('--args') }, { file: 'probe.js', line: 3 }]);
  expect(flow.exists('.storyloop/runs')).toBe(false);
});

test('a fan-out past the limit starts no agent', async () => {
  const flow = await createWorkflow("await pipeline(Array(1001).fill('a'), (x) => agent(x))");
  expect((await flow.exits(3, 'workflow', 'probe.js')).stdout).toContain('limit of 1000 agents');
  expect(flow.events().filter(({ type }) => type === 'task-added')).toEqual([]);
});

test('the example scripts pass the checks before a start, from where they are shipped', async () => {
  const flow = await createWorkflow('');
  const { result } = await flow.json(0, 'workflow', example('find-bugs.js'), '--args', '{"rounds": 0}');
  expect(result).toMatchObject({ confirmed: [], exhausted: false });
  expect((await flow.exits(3, 'workflow', example('design-panel.js'))).all).toContain('Say what to design');
});
