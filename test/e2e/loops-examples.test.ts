import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { reject } from '../rig/puppet.ts';
import { readyForDev } from '../rig/real-sprint.ts';
import { createSprint } from '../rig/sprint.ts';
import { exampleFiles, resultsIn, stepsCalled, under } from '../rig/steps.ts';

const withExample = (name) =>
  createSprint({ board: null, files: under(`.storyloop/loops/${name}`, exampleFiles(name)) });

test('requirements: one that the features leave out is sent back', async () => {
  const sprint = await withExample('requirements');
  const { on } = sprint.puppet;
  // The samples in the prompts must themselves fit the gates.
  const sample = ({ prompt }) => /```yaml\n(.*?)```/s.exec(prompt)[1];
  on('requirements', (call) => call.write('docs/plan/requirements.md', '- REQ-1: a\n- REQ-4: b\n\n## Out of scope\n'));
  on('features', (call) =>
    call.write('docs/plan/features.yaml', sample(call).replace(call.attempt === 1 && ', REQ-4', '')),
  );
  on('stories', (call) => call.write('docs/plan/stories.yaml', sample(call).replace('REQ-1', 'REQ-1, REQ-4')));
  on('tasks', (call) => call.write('docs/plan/tasks.yaml', sample(call)));

  await sprint.exits(0, 'run', '--loop', 'requirements');

  expect(stepsCalled(sprint)).toEqual(['requirements', 'features', 'features', 'stories', 'tasks']);
  expect(sprint.puppet.calls[2].prompt).toContain('leaves out 1 of the ids in docs/plan/requirements.md: REQ-4');
  expect(sprint.git('show', '--format=', '--name-only').split('\n')).toHaveLength(4);
});

test('incident-review: three inquiries at once, an analyst on a stronger model, then a writer', async () => {
  const sprint = await withExample('incident-review');
  sprint.edit('.storyloop/config.yaml', (text) =>
    stringify({ agents: { claude: { ...parse(text).agents.puppet, kind: 'command' } } }),
  );
  const ids = ['timeline', 'changes', 'defences'];
  const found = (id) => ({ findings: [{ fact: `From ${id}`, source: 'app.log:3' }], unknowns: [] });
  const held = ids.map(sprint.puppet.hold);
  sprint.puppet.on('analysis', (call) =>
    call.output({ cause: 'The pool ran dry', confidence: 'likely', contributing: [], actions: ['Add an alert'] }),
  );
  sprint.puppet.on('report', (call) =>
    call.write('docs/incidents/pool.md', '## Summary\n## Timeline\n## Cause\n## Actions\n## Open questions\n'),
  );
  const run = sprint.exits(0, 'run', '--loop', 'incident-review', '--note', 'Checkout gave 502s');

  for (const call of await Promise.all(held)) {
    expect(call.prompt).toContain('Checkout gave 502s');
    call.output(found(call.step));
    call.exit();
  }

  await run;
  const [analysis, report] = sprint.puppet.calls.slice(3);
  expect(sprint.puppet.calls.map(({ env }) => env.STORYLOOP_MODEL)).toEqual(['', '', '', 'opus', '']);
  expect(resultsIn(analysis)).toEqual(Object.fromEntries(ids.map((id) => [id, found(id)])));
  expect(report.prompt).toContain('rates the cause as likely');
  expect(sprint.git('show', '--format=', '--name-only')).toBe('docs/incidents/pool.md');
});

test('secure-stories: a security finding is fixed and reviewed twice over, and a person approves', async () => {
  const ready = readyForDev('1-1-a');
  const sprint = await createSprint({
    ...ready,
    files: { ...ready.files, ...under('.storyloop/steps', exampleFiles('secure-stories')) },
  });
  sprint.puppet.on('security', (call) => {
    if (call.attempt === 1) reject(call, 'Anyone can read any order');
    else call.setStatus('done');
    call.output({ summary: 'Orders are checked.' });
  });

  await sprint.exits(3, 'run');

  expect(stepsCalled(sprint)).toEqual(['dev', 'review', 'security', 'fix', 'review', 'security']);
  expect((await sprint.story('1-1-a')).reason).toContain('Security review: Orders are checked.');
  expect(sprint.git('show', 'storyloop/1-1-a:src/1-1-a.txt')).toBe('1-1-a');
  expect(sprint.subjects()).toEqual([]);
  await sprint.exits(0, 'approve', '1.1');
  await sprint.exits(0, 'resume');
  expect(sprint.subjects()).toEqual(['feat(1-1-a): a']);
});
