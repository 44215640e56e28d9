import { cpSync, existsSync, lstatSync, mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { createBegunSprint, inReview, ready, UNREVIEWED } from '../rig/begun.ts';
import { personRuns } from '../rig/person.ts';
import { isAlive } from '../rig/processes.ts';
import { createSprint, until } from '../rig/sprint.ts';

const TWO = ready('1-1-a', '1-2-b');
const BOTH = ['feat(1-1-a): a', 'feat(1-2-b): b'];

test('a run goes on when its terminal is closed and its checkout is cleaned and stashed', async () => {
  const sprint = await createBegunSprint({
    board: TWO,
    files: { '.gitignore': 'mine.txt\n.env\n_bmad\n', '.env': 'A=1\n', '_bmad/skill.md': 'How\n' },
    config: { copy: ['.env'], verify: ['test -e .env'] },
  });
  const [dev, nextDev] = [sprint.puppet.hold('1-1-a dev'), sprint.puppet.hold('1-2-b dev')];
  const person = await personRuns(sprint, 'run', ...UNREVIEWED);
  const first = await dev;
  const [controller, link] = [await person.commandPid(), sprint.runDir()];
  await person.closeTerminal();
  sprint.git('clean', '-ffdxq');
  expect(existsSync(link)).toBe(false);
  first.finish();

  const last = await nextDev;
  expect(last.read('_bmad/skill.md')).toBe('How\n');
  await until(() => expect(existsSync(join(link, 'journal.jsonl'))).toBe(true));
  sprint.write('mine.txt', 'mine\n');
  sprint.git('stash', '--all');
  last.finish();
  await sprint.exits(0, 'wait');
  await until(() => expect(isAlive(controller)).toBe(false));
  sprint.git('stash', 'pop');

  expect([sprint.subjects(), sprint.puppet.calls.length]).toEqual([BOTH, 2]);
  expect([sprint.read('mine.txt'), sprint.git('status', '--porcelain')]).toEqual(['mine\n', '']);
  expect(sprint.events().at(-1).type).toBe('controller-ended');
});

test('a run that lies in the checkout is moved out of reach by the next command', async () => {
  const sprint = await createBegunSprint({ board: inReview('1-1-a'), subfolder: 'app' });
  sprint.puppet.on('review', (call) => (call.prompt.includes('Yes') ? call.work() : call.block('Is it right?')));
  await sprint.exits(3, 'run');
  const link = sprint.runDir();
  cpSync(link, `${link}.copy`, { recursive: true, dereference: true });
  for (const path of [link, join(sprint.top, '.git/storyloop')]) rmSync(path, { recursive: true });
  renameSync(`${link}.copy`, link);

  await sprint.exits(0, 'answer', '1.1', 'Yes');
  expect(lstatSync(link).isSymbolicLink()).toBe(true);
  sprint.git('clean', '-ffdxq');
  await sprint.exits(0, 'resume');
  expect(sprint.puppet.calls.map(({ step }) => step)).toEqual(['review', 'review']);
  expect(sprint.runDir()).toBe(link);
});

test("a run needs none of storyloop's installed files once it has begun", async () => {
  const installed = () => join(sprint.root, 'installed');
  const sprint = await createBegunSprint({
    board: TWO,
    files: { 'a.test.mjs': "import test from 'node:test';\ntest('passes', () => {});\n" },
    config: { verify: ['node --test'] },
    wrap: ([node, , ...args]) => [node, join(installed(), 'dist/storyloop.js'), ...args],
  });
  // A result with a schema is checked by code that is loaded only when one is needed.
  sprint.write('.storyloop/steps/25-count.md', '---\naccess: read\noutput: { type: integer }\n---\nCount.\n');
  sprint.commit('a step');
  sprint.puppet.on('count', (call) => call.output(3));
  mkdirSync(installed());
  cpSync(process.env.STORYLOOP_TEST_DIST, join(installed(), 'dist'), { recursive: true });
  for (const name of ['package.json', 'steps', 'state', 'node_modules'])
    symlinkSync(resolve(name), join(installed(), name));

  const run = sprint.exits(0, 'run');
  const call = await sprint.puppet.hold('1-1-a dev');
  rmSync(installed(), { recursive: true });
  call.finish();
  await run;
  expect(sprint.subjects()).toEqual(['a step', ...BOTH]);
  expect(sprint.puppet.labels()).toContain('1-2-b count');
  expect(sprint.read(join(sprint.runDir(), 'state.md').slice(sprint.dir.length))).toContain('done: 2');
});

test('a story goes on from its saved work when the worktrees are deleted, in a home that is a repository', async () => {
  const sprint = await createSprint();
  const { HOME } = sprint.env;
  sprint.git('init', '-q', HOME);
  sprint.write('../home/.ssh/id', 'private\n');
  const held = sprint.puppet.hold('dev');
  const run = sprint.exits(0, 'run', ...UNREVIEWED);
  const call = await held;
  rmSync(join(HOME, '.local'), { recursive: true });
  call.write('src/late.txt', 'late\n');
  expect(() => call.sh('git add -A')).toThrow('not a git repository');
  call.exit();
  await run;

  expect(sprint.git('-C', HOME, 'ls-files')).toBe('');
  expect(sprint.puppet.calls.map(({ step, attempt }) => step + attempt)).toEqual(['create1', 'dev1', 'dev1']);
  expect((await sprint.status()).notices).toMatchObject([{ text: expect.stringContaining('-orphaned-') }]);
});

test("a project's folder can be renamed under a run, and edits by hand in a worktree still land", async () => {
  const sprint = await createBegunSprint({
    wrap: (argv) => ['sh', '-c', 'cd ../moved 2>/dev/null; exec "$@"', 'sh', ...argv],
  });
  const held = sprint.puppet.hold('dev');
  const run = sprint.cli('run', ...UNREVIEWED);
  const call = await held;
  call.write('by-hand.txt', 'mine\n');
  renameSync(sprint.dir, join(sprint.root, 'moved'));
  const { exitCode, stderr } = await run;
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('has been moved or deleted')]);
  call.exit();

  mkdirSync(sprint.dir, { recursive: true });
  await sprint.exits(0, 'resume');
  expect(sprint.git('-C', '../moved', 'show', 'main:by-hand.txt')).toBe('mine');
});
