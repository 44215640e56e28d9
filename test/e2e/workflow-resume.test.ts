import { expect, test } from 'vitest';
import { until } from '../rig/sprint.ts';
import { createWorkflow } from '../workflow/rig.ts';

async function kill(controller) {
  controller.kill('SIGKILL');
  await controller;
}

test('after a kill, finished calls are replayed in the order they ended, and a running one is adopted', async () => {
  const flow = await createWorkflow(`let order = ''
    log('begun')
    await parallel(['a', 'b'].map((task) => async () => { const answer = await agent(task); order += answer }))
    return [await agent('a'), await agent('after ' + order)]`);
  const held = Promise.all(['a', 'b'].map(flow.hold));
  const last = flow.hold('after BA');
  const controller = flow.cli('workflow', 'probe.js');
  const [a, b] = await held;
  b.answer();
  await until(() => expect(flow.ended()).toBe(1));
  a.answer();
  const running = await last;
  await kill(controller);
  running.answer();

  expect((await flow.json(0, 'resume')).result).toEqual(['A', 'AFTER BA']);
  expect([flow.tasks().sort(), flow.logs()]).toEqual([['a', 'a', 'after BA', 'b'], ['begun']]);
});

test('after an edit, only new calls run, and those that are no longer made stop or never start', async () => {
  const flow = await createWorkflow("await agent('kept'); await pipeline(['running', 'queued'], (x) => agent(x))");
  const held = flow.hold('running');
  const controller = flow.cli('workflow', 'probe.js', '--jobs', '1');
  const running = await held;
  await kill(controller);

  flow.rewrite('return (');
  expect((await flow.exits(2, 'resume')).stderr).toMatch(/probe.js:\d: Syntax error/);
  flow.rewrite("return [await agent('new'), await agent('kept', { label: 'renamed' })]");
  expect((await flow.json(0, 'resume', '--jobs', '4')).result).toEqual(['NEW', 'KEPT']);
  await running.gone;
  expect(flow.tasks()).toEqual(['kept', 'running', 'new']);
});

test('a call that an edit has only put off is made when its turn comes', async () => {
  const flow = await createWorkflow("return agent('late')");
  const held = flow.hold('late');
  const controller = flow.cli('workflow', 'probe.js');
  await held;
  await kill(controller);
  flow.rewrite("return [await agent('early'), await agent('late')]");
  expect((await flow.json(0, 'resume')).result).toEqual(['EARLY', 'LATE']);
});

test('a script that throws names its line and stops its calls, and a resume tries its failed calls again', async () => {
  const flow = await createWorkflow(`await agent('fine'); const slow = agent('slow')
    const text = await agent('flaky')
    return [text.length, await slow]`);
  const slow = flow.hold('slow');
  flow.on('flaky', async (call) => (await slow) && call.block('Not now.'));
  const { all } = await flow.exits(3, 'workflow', 'probe.js');
  expect(all).toContain('probe.js:4: TypeError');
  expect(all).not.toMatch(/^\s+at /m);
  await (await slow).gone;

  flow.on('flaky', (call) => call.print('yes'));
  expect((await flow.json(0, 'resume')).result).toEqual([3, 'SLOW']);
  expect(flow.tasks().sort()).toEqual(['fine', 'flaky', 'flaky', 'slow', 'slow']);
});

test('a finished script that is edited runs again on resume, and lands what its new calls change', async () => {
  const flow = await createWorkflow("return agent('a')");
  for (const task of ['a', 'b']) flow.on(task, (call) => call.write(task, task));
  await flow.exits(0, 'workflow', 'probe.js');
  flow.rewrite("await agent('a'); await agent('b'); return 2");
  expect((await flow.json(0, 'resume')).result).toBe(2);
  await flow.exits(0, 'resume');
  expect([flow.tasks(), flow.subjects().length, flow.read('b')]).toEqual([['a', 'b'], 2, 'b']);
});

test('a pause lets the running call finish, and a detached resume goes on from there', async () => {
  const flow = await createWorkflow("return [await agent('a'), await agent('b')]");
  const held = flow.hold('a');
  const paused = flow.exits(3, 'workflow', 'probe.js');
  const a = await held;
  await flow.exits(0, 'pause');
  await until(() => expect(flow.events().at(-1).type).toBe('paused'));
  a.answer();
  await paused;
  expect(flow.tasks()).toEqual(['a']);
  await flow.exits(0, 'resume', '--detach');
  await flow.exits(0, 'wait');
  expect([(await flow.status()).result, flow.tasks()]).toEqual([
    ['A', 'B'],
    ['a', 'b'],
  ]);
});

test('a call that a person skips gives null', async () => {
  const flow = await createWorkflow("return [await agent('a')]");
  const held = flow.hold('a');
  const running = flow.json(0, 'workflow', 'probe.js');
  await held;
  await flow.exits(0, 'skip', (await flow.status()).tasks[1].key);
  expect((await running).result).toEqual([null]);
});

test('Ctrl-C ends a script that is in an endless loop', async () => {
  const flow = await createWorkflow("await agent('a'); for (;;);");
  const controller = flow.cli('workflow', 'probe.js');
  await until(() => expect(flow.ended()).toBeGreaterThan(0));
  controller.kill('SIGINT');
  expect((await controller).exitCode).toBe(130);
});
