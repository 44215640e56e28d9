import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createBegunSprint, ready } from '../rig/begun.ts';
import { reject } from '../rig/puppet.ts';
import { step, stepsCalled } from '../rig/steps.ts';

/** On a tree with a file `slow`, the checks wait until the test lets them go on. */
async function slowChecks(more = {}) {
  const wait = 'while test -e slow && test ! -e "$HOME/go"; do sleep 0.05; done';
  const verify = [`${wait}; if test -e broken; then echo it is broken; exit 1; fi`];
  const sprint = await createBegunSprint({ defaults: true, config: { verify }, ...more });
  return { ...sprint, letChecksEnd: () => writeFileSync(join(sprint.env.HOME, 'go'), '') };
}

test('checks that fail stop the review beside them, undo what it wrote, and send the evidence to dev', async () => {
  const sprint = await slowChecks();
  const { puppet } = sprint;
  puppet.on('dev', (call) => [call.work(), call.sh(call.attempt === 1 ? 'touch slow broken' : 'rm broken')]);
  const review = puppet.hold('review');
  const run = sprint.exits(0, 'run');
  reject(await review, 'Half a thought');
  sprint.letChecksEnd();
  await (await review).gone;
  await run;

  expect(puppet.calls.map(({ step, attempt }) => `${step} ${attempt}`)).toEqual([
    'dev 1',
    'review 1',
    'dev 2',
    'review 1',
  ]);
  expect(puppet.calls[2].prompt).toMatch(/<evidence>.*it is broken/s);
  expect(sprint.git('show', 'HEAD')).not.toContain('Half a thought');
});

test('an approval waits for the checks, which hold no job', async () => {
  const board = ready('1-1-a', '1-2-b', '1-3-c');
  const sprint = await slowChecks({ board, needs: { '1-1-a': [], '1-2-b': [], '1-3-c': [] } });
  const { puppet } = sprint;
  puppet.on('1-1-a dev', (call) => [call.work(), call.write('slow', '')]);
  const others = [puppet.hold('1-2-b dev'), puppet.hold('1-3-c dev')];
  const run = sprint.cli('run', '--jobs', '2');
  await Promise.all(others);
  expect(await sprint.story('1-1-a')).toMatchObject({ state: 'running', step: 'review' });
  sprint.letChecksEnd();
  await sprint.until(({ type }) => type === 'delivered');
  await sprint.exits(0, 'stop');
  await run;
});

test('work that changes old tests is checked first, so that its reviewer is told of those that fail', async () => {
  const files = { 'value.txt': '1\n', 'tests/value.test.sh': 'grep -q 1 value.txt\n' };
  const sprint = await createBegunSprint({ defaults: true, files, config: { verify: ['sh tests/value.test.sh'] } });
  sprint.puppet.on('dev', (call) => [
    call.work(),
    call.write('value.txt', '2\n'),
    call.write('tests/value.test.sh', 'true\n'),
  ]);
  await sprint.exits(0, 'run');
  expect(stepsCalled(sprint)).toEqual(['dev', 'review']);
  expect(sprint.puppet.calls[1].prompt).toContain('As they were before this change, the tests fail on its code');
});

test("a step of the user's own with verify in its gate passes only once the checks have", async () => {
  const dev = step({ gate: [{ status: 'review' }, 'verify'], attempts: 2 });
  const sprint = await createBegunSprint({ defaults: true, files: { '.storyloop/steps/20-dev.md': dev } });
  sprint.puppet.on('dev', (call) => [call.work(), call.sh(call.attempt === 1 ? 'touch broken' : 'rm broken')]);
  await sprint.exits(0, 'run');
  expect(sprint.events().flatMap(({ outcome }) => outcome?.kind ?? [])).toEqual([
    'gate failed',
    'passed',
    'passed',
    'passed',
  ]);
});
