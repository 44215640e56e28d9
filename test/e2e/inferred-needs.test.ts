import { expect, test } from 'vitest';
import { createSprint } from '../rig/sprint.ts';

const KEYS = ['1-1-a', '1-2-b', '1-3-c'];
const undeclared = (config = {}) =>
  createSprint({
    board: { 'epic-1': 'backlog', ...Object.fromEntries(KEYS.map((key) => [key, 'backlog'])) },
    files: {
      '_bmad-output/planning-artifacts/epics.md': KEYS.map(
        (_, at) => `### Story 1.${at + 1}: Part\n\nIt flies.\n`,
      ).join('\n'),
    },
    defaults: true,
    config,
  });
const answer = (needs) => ({
  stories: KEYS.map((key) => ({
    key,
    complexity: 'low',
    needs: (needs[key] ?? []).map((need) => ({ key: need, evidence: 'uses it' })),
  })),
});

test('needs are inferred beside the first story, the rest follow them, and no later run pays again', async () => {
  // No route names the step, so it goes to the agent that the stories have.
  const sprint = await undeclared({
    routes: [{ step: ['create', 'dev', 'review', 'fix', 'resolve', 'triage'], use: ['puppet'] }],
  });
  const { puppet } = sprint;
  const held = ['infer', '1-1-a create', '1-3-c create'].map(puppet.hold);
  const run = sprint.exits(130, 'run');
  const [infer, first] = await Promise.all(held.slice(0, 2));
  expect(await sprint.story('1-2-b')).toMatchObject({ reason: 'Waits for its needs to be inferred.' });
  puppet.on('infer', (call) => call.output(answer({ '1-2-b': ['1-3-c'] })));
  infer.output(answer({ '1-2-b': ['1-3-c'], '1-3-c': ['1-2-b'] }));
  infer.exit();
  await held[2];
  expect(puppet.calls.findLast(({ step }) => step === 'infer').prompt).toContain('There is a cycle');
  expect([first.story, sprint.git('status', '--porcelain')]).toEqual(['1-1-a', '']);
  await sprint.exits(0, 'stop');
  await run;

  expect((await sprint.exits(0, 'run', '--skip', 'review')).stdout).toContain('after 1.3 (inferred)');
  expect(puppet.calls.filter(({ step }) => step === 'infer')).toHaveLength(2);
  expect(
    sprint
      .subjects()
      .filter((subject) => !subject.includes('1-1-a'))
      .join(),
  ).toMatch(/1-3-c.*1-2-b/);
});

test("if inference fails the board's order holds, and --no-infer does not try", async () => {
  const sprint = await undeclared();
  expect((await sprint.exits(0, 'plan', '--no-infer')).stdout).toContain('`storyloop plan --infer` works out');
  const { stdout } = await sprint.exits(0, 'run', '1.1', '1.2', '--skip', 'review');
  expect(stdout).toContain("No needs were inferred, so the board's order holds.");
  expect(sprint.subjects().join()).toMatch(/1-1-a.*1-2-b/);
});
