import { mkdirSync, readFileSync, renameSync, rmSync, statSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { apart, createBegunSprint, devWithAttempts, ready, UNREVIEWED } from '../rig/begun.ts';
import { ARTIFACTS, BOARD, createSprint } from '../rig/sprint.ts';

const steps = ({ puppet }) => puppet.calls.map(({ step }) => step);
const committed = ({ git }) => git('show', '--format=', '--name-only', '--', ':(exclude)_bmad-output').split('\n');

test('the tests run without source that git ignores, and the agent is told and still has it', async () => {
  const verify = ['! test -e src/1-1-a.txt || test -e src/lib/util.txt'];
  const sprint = await createBegunSprint({ files: { '.gitignore': 'lib/\n' }, config: { verify } });
  sprint.puppet.on('dev', (call) => {
    call.work();
    if (call.attempt === 1) call.write('src/lib/util.txt', 'util\n');
    else call.write('.gitignore', '/lib/\n');
  });

  await sprint.exits(0, 'run', ...UNREVIEWED);

  expect(sprint.puppet.calls[1].prompt).toMatch(/git ignores these.*src\/lib\//);
  expect(sprint.git('show', 'HEAD:src/lib/util.txt')).toBe('util');
});

test('what a story wrote that no commit takes is put before the reviewer, named, and kept; what the checks write is not', async () => {
  const config = { verify: ['mkdir -p dist; echo theirs > dist/a.js; echo $$ > debug.log'] };
  const sprint = await createBegunSprint({ files: { '.gitignore': 'lib/\ndist/\n*.log\nnode_modules\n' }, config });
  for (const path of ['AGENTS.md', '.claude/skills/a.md']) sprint.write(path, 'mine\n');
  const written = ['src/lib/a.txt', 'AGENTS.md', '.claude/commands/go.md'];
  sprint.puppet.on('dev', (call) => {
    call.work();
    for (const path of [...written, 'dist/a.js', 'debug.log', 'node_modules/.package-lock.json'])
      call.write(path, 'theirs\n');
    for (let n = 0; n < 600; n++) call.write(`data/lib/${n}`, '');
    truncateSync(join(call.cwd, 'data/lib/0'), 200e6);
  });

  await sprint.exits(0, 'run');

  expect(sprint.puppet.calls[1].prompt).toMatch(/left out: .*, src\/lib\/a.txt\n/);
  const [, named, folder] = /^Not in the commit: (.*)\. Copies are in (.*)\.$/.exec(
    (await sprint.story('1-1-a')).remarks.at(-1).text,
  );
  expect(named.split(', ').sort()).toEqual(['.claude/commands/go.md', 'AGENTS.md', 'data/lib/', 'src/lib/a.txt']);
  expect(statSync(join(folder, 'data/lib/0')).size).toBe(200e6);
  for (const path of written) expect(readFileSync(join(folder, path), 'utf8')).toBe('theirs\n');
  expect(sprint.read('AGENTS.md')).toBe('mine\n');
});

test("in an ignored folder, a story's file is told from the copies and from what setup made", async () => {
  const config = {
    copy: ['local/keys/mine.txt'],
    setup: ['echo made > local/made.txt'],
    verify: ['test -e local/keys/mine.txt && test -e local/made.txt && test ! -e local/keys/theirs.txt'],
  };
  const sprint = await createBegunSprint({
    files: { '.gitignore': 'local/\n', 'local/keys/mine.txt': 'mine\n' },
    config,
  });
  sprint.puppet.on('dev', (call) => [call.work(), call.write('local/keys/theirs.txt', 'theirs\n')]);

  await sprint.exits(0, 'run', ...UNREVIEWED);

  expect((await sprint.story('1-1-a')).remarks.at(-1).text).toMatch(/^Not in the commit: local\/keys\/theirs.txt\. /);
});

test('a tracked file that the tests rewrite is no change, neither for dev nor for the reviewer', async () => {
  const board = { 'epic-1': 'in-progress', '1-1-a': 'review', '1-2-b': 'ready-for-dev' };
  const files = { 'db.txt': '0\n', ...devWithAttempts(2) };
  const sprint = await createBegunSprint({ board, files, config: { verify: ['echo $$ > db.txt'] } });
  sprint.puppet.on(/dev|review/, (call) => [call.work(), call.sh('rm -rf src; echo $$ > db.txt')]);

  await sprint.exits(3, 'run');

  expect((await sprint.status()).stories).toMatchObject([{ state: 'done' }, { state: 'parked', step: 'dev' }]);
  expect(sprint.read('db.txt')).toBe('0\n');
});

test('a lockfile that setup rewrites is not committed with the story', async () => {
  const sprint = await createBegunSprint({ files: { 'a.lock': '1\n' }, config: { setup: ['echo 2 > a.lock'] } });
  // With no test run before the first story, it is that story's worktree which gets the setup.
  sprint.write('.storyloop/steps/20-dev.md', '---\ngate: [{status: review}, changed]\n---\nWork.\n');
  for (const name of ['30-tests', '40-review']) sprint.write(`.storyloop/steps/${name}.md`, 'Work.\n');
  sprint.write('.storyloop/steps/50-land.md', '---\nland: true\n---\n');

  await sprint.exits(0, 'run');

  expect(committed(sprint)).toEqual(['src/1-1-a.txt']);
  expect(steps(sprint)).toEqual(['dev', 'tests', 'review']);
});

test('a setup that builds runs again for new code, so no story is tested against an old build', async () => {
  const sprint = await createBegunSprint({
    board: ready('1-1-a', '1-2-b'),
    files: { '.gitignore': 'dist\n', 'src/start.txt': '' },
    config: { setup: ['rm -rf dist; cp -r src dist'], verify: ['diff -r src dist'] },
  });

  await sprint.exits(0, 'run', ...UNREVIEWED);

  expect(sprint.puppet.calls).toHaveLength(2);
});

test('a .env that is refused is on no branch, and stays in the worktree', async () => {
  const sprint = await createBegunSprint({ files: devWithAttempts(2) });
  sprint.puppet.on('dev', (call) => [call.work(), call.write('.env', 'KEY=1\n')]);

  await sprint.exits(3, 'run');

  expect(sprint.git('log', '--all', '--reflog', '--format=%h', '--', '.env')).toBe('');
  expect(sprint.puppet.calls[0].read('.env')).toBe('KEY=1\n');
});

test('neither a repository that an agent made in a subfolder nor a board that it deleted keeps a parked story from a retry on a newer tip', async () => {
  const keys = ['1-1-nests', '1-2-deletes'];
  const sprint = await createBegunSprint({ board: ready(...keys), needs: apart(...keys) });
  sprint.puppet.on('nests dev', (call) => [call.work(), call.sh('git init -q app'), call.block('Stuck')]);
  sprint.puppet.on('deletes dev', (call) => [call.sh(`rm ${BOARD}`), call.block('Oops')]);
  await sprint.exits(3, 'run', ...UNREVIEWED);
  expect(sprint.git('show', 'storyloop/1-1-nests:src/1-1-nests.txt')).toBe('1-1-nests');
  sprint.write('mine.txt', '');
  sprint.commit();
  sprint.puppet.on('dev', (call) => [call.work(), call.sh('rm -rf app')]);

  for (const key of keys) await sprint.exits(0, 'retry', key);
  await sprint.exits(0, 'resume');
});

test.each([
  [
    'a link',
    ({ dir, root }) => [
      renameSync(join(dir, '_bmad-output'), join(root, 'plans')),
      symlinkSync(join(root, 'plans'), join(dir, '_bmad-output')),
    ],
  ],
  ['a repository of its own', ({ git }) => git('init', '-q', '_bmad-output')],
])('an ignored artifacts folder may be %s', async (_, arrange) => {
  const sprint = await createSprint({ files: { '.gitignore': '_bmad-output\n' } });
  arrange(sprint);

  await sprint.exits(0, 'run', ...UNREVIEWED);

  expect(sprint.read(BOARD)).toContain('1-1-a: done');
  expect(sprint.read(`${ARTIFACTS}/1-1-a.md`)).toContain('[x]');
});

test("a parked story's ignored story file outlives its worktree", async () => {
  const sprint = await createSprint({ files: { '.gitignore': '_bmad-output/\n' } });
  sprint.puppet.on('dev', (call) => call.block('Why?'));
  await sprint.exits(3, 'run', ...UNREVIEWED);
  sprint.env.XDG_STATE_HOME = join(sprint.root, 'elsewhere');
  sprint.puppet.on('dev', (call) => call.work());

  await sprint.exits(0, 'run', ...UNREVIEWED);

  expect(steps(sprint)).toEqual(['create', 'dev', 'dev']);
});

test('with ignored artifacts, a run on another branch says that the board is ahead of this one', async () => {
  const sprint = await createBegunSprint({ files: { '.gitignore': '_bmad-output/\n' } });

  expect((await sprint.exits(0, 'run', '--branch', 'try', ...UNREVIEWED)).stdout).toContain('only on the branch try');
});

test('a file to copy from outside the repository is refused with the remedy', async () => {
  const sprint = await createSprint({ config: { copy: ['../.env'] } });

  expect((await sprint.exits(2, 'run')).stderr).toMatch(/config.yaml: "copy" names \.\.\/\.env/);
});

describe('a landing that fails around the move of the tip', () => {
  async function parkedBy(obstruct) {
    const sprint = await createSprint({ files: { '.gitignore': 'lib/\n_bmad-output/\n' } });
    let obstacle = '';
    sprint.puppet.on('dev', (call) => {
      call.work();
      call.write('lib/a.txt', '');
      obstacle ||= obstruct(sprint, call);
    });
    await sprint.exits(3, 'run', ...UNREVIEWED);
    expect(await sprint.story('1-1-a')).toMatchObject({ state: 'parked', step: 'land' });
    rmSync(obstacle, { recursive: true });
    return sprint;
  }

  function blockArtifacts(sprint) {
    const path = join(sprint.runDir(), 'artifacts/tip', ARTIFACTS, '1-1-a.md');
    mkdirSync(path);
    return path;
  }

  function blockCopies(_, call) {
    call.write('../left-out', '');
    return join(call.cwd, '../left-out');
  }

  test.each([
    ['its artifacts', blockArtifacts],
    ['what is left out', blockCopies],
  ])('lands once, when %s could not be copied', async (_, obstruct) => {
    const sprint = await parkedBy(obstruct);

    await sprint.exits(0, 'retry', '1.1');
    await sprint.exits(0, 'resume');

    expect(sprint.subjects()).toHaveLength(1);
    expect(sprint.read('src/1-1-a.txt')).toBe('1-1-a\n');
    expect(sprint.read(BOARD)).toContain('1-1-a: done');
    expect(sprint.read(`${ARTIFACTS}/1-1-a.md`)).toContain('[x]');
  });

  test('does not lose code that is written afterwards', async () => {
    const sprint = await parkedBy(blockArtifacts);
    sprint.puppet.on('dev', (call) => [call.work(), call.write('src/more.txt', 'more\n')]);

    await sprint.exits(0, 'retry', '1.1', '--from', 'dev');
    await sprint.exits(0, 'resume');

    expect(committed(sprint)).toEqual(['src/more.txt']);
  });
});
