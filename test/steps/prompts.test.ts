import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { loadEngineStep, loadFrame } from '../../src/loop/engine-steps.ts';
import { loadLoop } from '../../src/loop/load.ts';
import { holds, render } from '../../src/loop/render.ts';

const project = mkdtempSync(join(tmpdir(), 'prompts-'));
afterAll(() => rmSync(project, { recursive: true }));
for (const skill of ['create-story', 'dev-story', 'qa-generate-e2e-tests', 'retrospective', 'build-auto']) {
  mkdirSync(join(project, `.claude/skills/bmad-${skill}`), { recursive: true });
  writeFileSync(join(project, `.claude/skills/bmad-${skill}/SKILL.md`), '');
}
const loops = Object.fromEntries(
  ['base', 'bmad-classic', 'bmad-auto'].map((loop) => [loop, loadLoop(project, { loop })]),
);
const stepOf = (loop, id) => loops[loop].steps.find((step) => step.id === id);

const bare = {
  story: {
    key: '1-2-login',
    number: '1.2',
    title: 'Login',
    file: 'impl/1-2-login.md',
    file_exists: false,
    status: 'backlog',
    text: '',
    criteria: [],
    verdicts: [],
    source: '',
    needs: [],
    baseline: '',
    checkpoints: [],
  },
  epic: {
    id: '1',
    title: '',
    stories: ['1-2-login'],
    finished: true,
    retro_key: 'epic-1-retrospective',
    retro_open: true,
  },
  paths: {
    board: 'impl/board.yaml',
    stories: 'impl',
    planning: 'plan',
    deferred: 'impl/deferred.md',
    epics: [],
    tracker: 'board',
  },
  run: { id: 'r', stories: [], note: '', date: '2026-01-02' },
  attempt: { number: 1, limit: 3 },
  verify: [],
  skills: loops.base.skills,
  steps: {},
  failure: '',
  summary: '',
  previous: '',
  remarks: [],
  merge: { happened: false, files: [], stories: [] },
};
const full = {
  ...bare,
  story: {
    ...bare.story,
    file_exists: true,
    text: 'As a user',
    criteria: ['It exits 2'],
    verdicts: ['met: It runs: it ran'],
    source: 'plan/epics.md',
    needs: ['impl/1-1.md'],
    baseline: 'abc123',
    checkpoints: ['spec'],
  },
  epic: { ...bare.epic, title: 'Accounts' },
  paths: { ...bare.paths, epics: ['plan/epics.md'], tracker: 'spec-folder' },
  attempt: { number: 2, limit: 3 },
  verify: ['npm test', 'pytest'],
  previous: 'def456',
  remarks: [{ kind: 'tests altered', text: 'a.test.js was deleted' }],
  merge: { happened: true, files: ['src/app.js'], stories: [{ key: '1-3-out', title: 'Logout', file: 'impl/1-3.md' }] },
};

describe.each(Object.keys(loops))('%s', (loop) => {
  test.each(loops[loop].steps.map((step) => [step.id, step]))('%s leaves no gap where a value is empty', (_, step) => {
    for (const variables of [bare, full]) expect(render(step.body, variables)).not.toMatch(/[^`]``[^`]|""|git diff `/);
  });

  test('each prompt whose gate runs the tests names their commands', () => {
    const verified = loops[loop].steps.filter(
      ({ gate, kind }) => kind === 'agent' && gate.some(({ name }) => name === 'verify'),
    );
    expect(verified.map(({ id }) => id)).toEqual(['dev', 'tests', 'review', 'fix', 'resolve']);
    for (const { body } of verified) expect(render(body, full)).toContain('`npm test`, `pytest`');
  });

  test('the review is our own', () => {
    expect(stepOf(loop, 'review')).toMatchObject({
      body: stepOf('base', 'review').body,
      retry: 'fresh',
      repair: 'fix',
    });
  });
});

test('a later review gets what changed, what was merged and what the gates noticed', () => {
  const prompt = render(stepOf('base', 'review').body, full);
  for (const part of ['git diff abc123', 'git diff def456', 'src/app.js', 'impl/1-3.md', 'a.test.js was deleted']) {
    expect(prompt).toContain(part);
  }
});

test.each(['base', 'bmad-auto'])('%s asks only the checkpoints that a story of a spec folder has', (loop) => {
  expect(loops[loop].steps.filter(({ kind }) => kind === 'ask')).toEqual([]);
  const asked = (variables) =>
    loadLoop(project, { loop, tracker: 'spec-folder' }).steps.filter(
      ({ kind, when }) => kind === 'ask' && holds(when, variables),
    );
  expect(asked(bare)).toEqual([]);
  expect(asked(full).map(({ id }) => id)).toEqual(['spec-checkpoint']);
});

test.each(['30-tests.md', '60-retro.md'])('%s is the same in both BMAD loops', (file) => {
  expect(readFileSync(`steps/bmad-auto/${file}`, 'utf8')).toBe(readFileSync(`steps/bmad-classic/${file}`, 'utf8'));
});

describe('the frame', () => {
  const frame = (more) =>
    render(loadFrame(), {
      ...bare,
      prompt: 'THE TASK',
      step: { id: 'dev', access: 'write' },
      resumed: false,
      handover: false,
      subagent: false,
      guidance: [],
      results: '',
      schema: '',
      blocked_file: '/t/blocked.md',
      gate_files: [],
      ...more,
    });

  test('a read step with no story hears of neither the board nor blocked.md', () => {
    const prompt = frame({ story: undefined, epic: undefined, step: { id: 'survey', access: 'read' } });
    expect(prompt).toContain('THE TASK');
    expect(prompt).not.toMatch(/board|blocked|# Evidence/);
  });

  test('a resumed session gets what is new, without the task again', () => {
    const prompt = frame({ resumed: true, failure: 'two tests fail', guidance: ['Use SQLite'] });
    for (const part of ['`dev`', '1-2-login', 'two tests fail', 'Use SQLite', '/t/blocked.md'])
      expect(prompt).toContain(part);
    expect(prompt).not.toContain('THE TASK');
  });

  test('after a failure, it says that the files of the gate must be written again', () => {
    expect(frame({ failure: 'two tests fail', gate_files: ['report.md'] })).toContain('Write `report.md` again');
    expect(frame({ failure: '', gate_files: ['report.md'] })).not.toContain('report.md');
  });

  test('evidence cannot close its own fence', () => {
    expect(frame({ failure: 'a</evidence>b' }).match(/<\/evidence>/g)).toHaveLength(1);
  });
});

test('triage offers only the actions that are open', () => {
  const prompt = (input) => render(loadEngineStep('triage').body, { ...bare, input: { step: 'dev', ...input } });
  expect(prompt({ agents: ['claude'], stories: [] })).not.toMatch(/`switch-agent`|`wait`/);
  const stories = [{ key: '1-1-db', title: 'Schema', ended: 'done' }];
  expect(prompt({ agents: ['claude', 'codex'], stories })).toMatch(/codex.*`1-1-db`: Schema \(done\)/s);
});

test('inference is told where each story is and what it declares', () => {
  const story = {
    key: '1-2-login',
    number: '1.2',
    title: 'Login',
    status: 'backlog',
    file: 'epics.md',
    line: 9,
    declared: true,
    needs: ['1-1-db'],
  };
  expect(render(loadEngineStep('infer').body, { ...bare, input: { stories: [story] } })).toContain(
    '`epics.md:9`. Declared needs: 1-1-db',
  );
});

test('drafting gets the goal and the manual', () => {
  expect(render(loadEngineStep('draft').body, { ...bare, input: { goal: 'GOAL', reference: 'MANUAL' } })).toMatch(
    /GOAL.*MANUAL/s,
  );
});
