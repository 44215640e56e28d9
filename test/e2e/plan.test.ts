import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createSprint } from '../rig/sprint.ts';
import { runLoop, step, under } from '../rig/steps.ts';

const board = { '1-1-a': 'done', '1-2-b': 'drafted', '1-3-c': 'backlog', 'epic-1-retrospective': 'optional' };
const shown = async (sprint, ...args) => (await sprint.exits(0, 'plan', ...args)).stdout;

test.each([
  ['no BMAD install', {}, 0],
  ['a missing skill', { '.claude/skills/bmad-create-story/SKILL.md': '' }, 1],
  ['renamed skills', { '.claude/skills/bmad-other/SKILL.md': '', '_bmad/_config/manifest.yaml': '' }, 1],
])('plan all --json needs only the board, with %s', async (_, files, complaints) => {
  const sprint = await createSprint({ board, files, commit: false });
  for (const folder of ['.git', '.storyloop']) rmSync(join(sprint.dir, folder), { recursive: true });
  // The rig finds its tmux socket through this folder when it clears up.
  onTestFinished(() => void mkdirSync(join(sprint.dir, '.git')));
  sprint.env.PATH = sprint.env.HOME;

  const { stories, notices } = JSON.parse(await shown(sprint, 'all', '--json'));

  expect(stories).toMatchObject([
    { key: '1-1-a', status: 'done' },
    { key: '1-2-b', status: 'ready-for-dev' },
    { key: '1-3-c', needs: ['1-2-b'] },
  ]);
  expect(notices.filter(({ message }) => message.includes('bmad-'))).toHaveLength(complaints);
});

test("a fault in the user's own step is refused, in every format", async () => {
  const sprint = await createSprint({ files: { '.storyloop/steps/25-a.md': step({ neds: 'dev' }) } });
  for (const flags of [[], ['--json'], ['--mermaid']]) {
    expect((await sprint.exits(2, 'plan', ...flags)).stderr).toContain('25-a.md:2: Unknown field "neds"');
  }
});

test('a loop of run steps is shown as its graph, with who does each step', async () => {
  const files = runLoop({
    look: { access: 'read' },
    build: { needs: [], run: 'make all' },
    left: {},
    write: { needs: ['look', 'left'] },
    ok: { ask: true },
  });
  const sprint = await createSprint({ board: null, files });
  const flags = ['--loop', 'mine', '--skip', 'left', '--agent', 'write=understudy:big,puppet'];

  expect((await shown(sprint, ...flags)).split('\n')).toEqual([
    'Loop mine:',
    '  look   can start; puppet; reads only',
    '  build  can start; runs `make all`',
    '  write  after look, build; understudy:big, else puppet',
    '  ok     after write; asks you',
  ]);
  expect(JSON.parse(await shown(sprint, ...flags, '--json'))).toMatchObject({
    stories: [],
    steps: [
      {},
      { run: 'make all' },
      { id: 'write', needs: ['look', 'build'], agents: ['understudy:big', 'puppet'] },
      {},
    ],
  });
  expect((await shown(sprint, ...flags, '--mermaid')).split('\n').map((line) => line.trim())).toEqual([
    'flowchart TD',
    'subgraph g0["Loop mine"]',
    't0["look (puppet)"]',
    't1["build (command)"]',
    't2["write (understudy#58;big, else puppet)"]',
    't3["ok (asks you)"]',
    'end',
    't0 --> t2',
    't1 --> t2',
    't2 --> t3',
  ]);
  for (const word of ['1.1', '--infer']) await sprint.exits(2, 'plan', '--loop', 'mine', word);
});

test('a story loop shows its steps once it has more than a retrospective', async () => {
  const sprint = await createSprint({ board });
  expect(await shown(sprint)).not.toMatch(/For each story/);
  const steps = {
    '05-go.md': step({ scope: 'run', ask: true }),
    '45-docs.md': 'Write.',
    '70-notes.md': step({ scope: 'run' }),
  };
  for (const [path, text] of Object.entries(under('.storyloop/steps', steps))) sprint.write(path, text);

  const text = await shown(sprint);

  expect(text).toMatch(/^Before the stories:\n {2}go +can start; asks you\nFor each story:\n {2}create +after go\n/);
  expect(text).toMatch(/retro +after docs; puppet; when .*\nAfter the stories:\n {2}notes +after retro; puppet\n/);
});
