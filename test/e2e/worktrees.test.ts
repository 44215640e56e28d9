import { readlinkSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createBegunSprint, ready, UNREVIEWED } from '../rig/begun.ts';
import { ARTIFACTS, BOARD, createSprint, until } from '../rig/sprint.ts';

const TWO = ready('1-1-a', '1-2-b');

test('tool folders and copied files come along with their modes, and are never committed', async () => {
  const sprint = await createBegunSprint({
    files: { '.gitignore': '.env\nsecrets/\n', '.claude/settings.json': '{}', '.worktreeinclude': 'secrets/*.pem\n' },
    config: { copy: ['.env'] },
  });
  for (const path of ['.env', 'secrets/a.pem', 'secrets/other', '.claude/skills/x/SKILL.md'])
    sprint.write(path, 'x', { mode: 0o600 });
  sprint.write('.agents/run.sh', 'x', { mode: 0o755 });
  symlinkSync('run.sh', join(sprint.dir, '.agents/link'));
  const before = sprint.git('status', '--porcelain');
  sprint.puppet.on('dev', (call) => {
    const mode = (path) => statSync(join(call.cwd, path)).mode & 0o777;
    expect(['.env', 'secrets/a.pem', '.claude/skills/x/SKILL.md', '.agents/run.sh'].map(mode)).toEqual([
      0o600, 0o600, 0o600, 0o755,
    ]);
    expect([readlinkSync(join(call.cwd, '.agents/link')), call.exists('secrets/other')]).toEqual(['run.sh', false]);
    expect(call.sh('git status --porcelain -- .agents .claude')).toBe('');
    call.work();
    call.write('.agents/cache', '');
    call.sh('git add -f .env .agents .claude && git commit -qm all');
  });

  await sprint.exits(0, 'run', ...UNREVIEWED);

  expect(sprint.git('show', '--format=', '--name-only').split('\n')).toEqual([
    `${ARTIFACTS}/1-1-a.md`,
    BOARD,
    'src/1-1-a.txt',
  ]);
  expect(sprint.git('status', '--porcelain')).toBe(before);
});

test('hooks in an ignored folder run for the landing, and not for an agent', async () => {
  const sprint = await createBegunSprint({ files: { '.husky/_/.gitignore': '*' } });
  sprint.write('.husky/_/pre-commit', '#!/bin/sh\necho ran >> "$HOME/hook"\n', { mode: 0o755 });
  sprint.git('config', 'core.hooksPath', '.husky/_');
  sprint.puppet.on('dev', (call) => [call.work(), call.sh('git add -A && git commit -qm mine')]);

  await sprint.exits(0, 'run', ...UNREVIEWED);

  expect(sprint.read('../home/hook')).toBe('ran\n');
});

test('a pooled worktree keeps its dependencies and nothing else, and setup runs again only for a new lockfile', async () => {
  const manifest = { 'package.json': '{"dependencies":{"a":"1"}}', 'package-lock.json': '1' };
  const sprint = await createBegunSprint({
    board: ready('1-1-a', '1-2-b', '1-3-c'),
    files: { '.gitignore': 'node_modules\ndist\n', ...manifest },
    config: {
      setup: ['mkdir -p node_modules; cp package-lock.json node_modules/lock; cat node_modules/lock >> "$HOME/setups"'],
    },
  });
  sprint.puppet.on('1-1-a dev', (call) => [
    call.work(),
    call.write('dist/old.js', ''),
    call.write('node_modules/.cache', ''),
  ]);
  sprint.puppet.on('1-2-b dev', (call) => {
    expect(['node_modules/.cache', 'dist/old.js'].map(call.exists)).toEqual([true, false]);
    call.work();
    call.write('package-lock.json', '2');
  });

  await sprint.exits(0, 'run', ...UNREVIEWED);

  expect(new Set(sprint.puppet.calls.map(({ cwd }) => cwd)).size).toBe(1);
  // Once for the agents' worktree, and once for the checkout of the checks.
  expect(sprint.read('../home/setups')).toBe('1122');
});

test('the project may be a subfolder of a monorepo', async () => {
  const sprint = await createBegunSprint({
    subfolder: 'apps/kites',
    files: { '../../shared.txt': 'one\n' },
    config: { verify: [`test -e ${BOARD}`] },
  });
  sprint.puppet.on('dev', (call) => [call.work(), call.write('../../shared.txt', 'two\n')]);

  await sprint.exits(0, 'run');

  expect(sprint.puppet.calls[0].cwd).toMatch(/apps\/kites$/);
  expect([sprint.read('../../shared.txt'), sprint.read('src/1-1-a.txt')]).toEqual(['two\n', '1-1-a\n']);
  expect(sprint.read(BOARD)).toContain('1-1-a: done');
});

test('a board with CRLF from autocrlf keeps it', async () => {
  const sprint = await createBegunSprint();
  sprint.git('config', 'core.autocrlf', 'true');
  sprint.git('rm', '-rq', '_bmad-output');
  sprint.git('reset', '-q', '--hard');
  sprint.git('config', 'core.safecrlf', 'true');
  const board = sprint.read(BOARD);

  await sprint.exits(0, 'run', ...UNREVIEWED);

  expect(board).toContain('\r\n');
  expect(sprint.read(BOARD)).toBe(board.replace(/in-progress|ready-for-dev/g, 'done'));
});

test("an ignored artifacts folder is carried through parallel stories and back, without overwriting the user's edits", async () => {
  const [story, deferred] = [`${ARTIFACTS}/1-2-b.md`, `${ARTIFACTS}/deferred-work.md`];
  const sprint = await createSprint({
    board: { ...TWO, '1-1-a': 'backlog', '1-3-c': 'backlog', 'epic-1-retrospective': 'optional' },
    needs: { '1-1-a': [], '1-2-b': [], '1-3-c': ['1-1-a', '1-2-b'] },
    files: { '.gitignore': '_bmad-output/\n', [story]: '# Story\n\n- [ ] Write it\n' },
  });
  const defer = (call) => [call.work(), call.sh(`echo '- from ${call.story}' >> ${deferred}`)];
  sprint.puppet.on('dev', defer);
  sprint.puppet.on('1-3-c create', (call) => [
    expect(call.read(`${ARTIFACTS}/1-1-a.md`)).toContain('[x]'),
    call.work(),
  ]);
  const held = sprint.puppet.hold('1-2-b dev');
  const run = sprint.exits(0, 'run', ...UNREVIEWED);
  const dev = await held;
  await until(() => expect(sprint.read(BOARD)).toContain('1-1-a: done'));
  sprint.edit(story, (text) => `${text}\nMy note.\n`);
  sprint.edit(BOARD, (text) => `${text}# mine\n`);
  defer(dev);
  dev.exit();
  await run;

  expect(sprint.read(BOARD)).toMatch(
    /epic-1: done\n {2}1-1-a: done\n {2}1-2-b: done\n {2}1-3-c: done\n {2}epic-1-retrospective: done\n# mine\n$/,
  );
  expect(sprint.read(story)).toContain('My note.');
  expect(sprint.git('grep', '--no-index', '-l', '\\[x\\] Write it', '--', ARTIFACTS)).toContain('1-2-b.md.');
  expect(sprint.read(deferred).match(/from 1-\d/g)).toEqual(['from 1-1', 'from 1-2', 'from 1-3']);
  expect(sprint.exists(`${ARTIFACTS}/epic-1-retro-2027-01-02.md`)).toBe(true);
  expect(sprint.git('ls-files', '_bmad-output')).toBe('');
  expect(sprint.subjects()).toHaveLength(3);
});

test('an ignored story file is kept while its story is parked, through clean and into a new run', async () => {
  const sprint = await createBegunSprint({
    board: { ...TWO, '1-1-a': 'backlog' },
    needs: { '1-1-a': [], '1-2-b': [] },
    files: { '.gitignore': '_bmad-output/\n' },
  });
  sprint.puppet.on('1-1-a dev', (call) => call.block('Why?'));
  await sprint.exits(3, 'run', '--jobs', '1', ...UNREVIEWED);
  await sprint.exits(0, 'clean');
  sprint.puppet.on('1-1-a dev', (call) => call.work());

  await sprint.exits(0, 'run', ...UNREVIEWED);

  expect(sprint.puppet.labels().filter((label) => label.endsWith('create'))).toHaveLength(1);
  expect(sprint.read(`${ARTIFACTS}/1-1-a.md`)).toContain('[x] Test it');
  expect(sprint.read(BOARD)).toContain('  1-1-a: done\n  1-2-b: done\n');
});

test('submodules are there and follow the user, and a story that changes one parks with the change kept', async () => {
  const sprint = await createBegunSprint({ board: TWO, config: { verify: ['test -e lib/a.txt'] } });
  const library = join(sprint.root, 'library');
  sprint.write('../library/a.txt', 'a\n');
  for (const args of [
    ['init', '-q'],
    ['add', '-A'],
    ['-c', 'user.name=a', '-c', 'user.email=a@b', 'commit', '-qm', 'a'],
  ])
    sprint.git('-C', library, ...args);
  sprint.git('config', '--global', 'protocol.file.allow', 'always');
  sprint.git('submodule', '-q', 'add', library, 'lib');
  sprint.commit();
  sprint.puppet.on('1-1-a dev', (call) => {
    call.work();
    sprint.git('-C', library, '-c', 'user.name=a', '-c', 'user.email=a@b', 'commit', '-q', '--allow-empty', '-m', 'b');
    sprint.git('submodule', '-q', 'update', '--remote');
    sprint.commit('the user moves the submodule on');
  });
  sprint.puppet.on('1-2-b dev', (call) => [call.work(), call.write('lib/a.txt', 'changed\n')]);

  await sprint.exits(3, 'run', ...UNREVIEWED);
  await sprint.exits(0, 'clean');

  expect((await sprint.status()).stories).toMatchObject([
    { state: 'done' },
    { state: 'parked', reason: expect.stringContaining('submodule lib') },
  ]);
  expect(sprint.puppet.calls.at(-1).read('lib/a.txt')).toBe('changed\n');
});

test("a branch of the user's that has a story's name is left alone", async () => {
  const sprint = await createBegunSprint();
  sprint.git('branch', 'storyloop/1-1-a', sprint.git('commit-tree', 'HEAD^{tree}', '-p', 'HEAD', '-m', 'mine'));

  await sprint.exits(0, 'run', ...UNREVIEWED);

  expect(sprint.subjects('storyloop/1-1-a')).toEqual(['mine']);
});

test('a story whose checkout outlasts the landing of another starts on the newer tip', async () => {
  const files = { '.gitattributes': 'big.bin filter=slow\n', 'big.bin': 'x' };
  const sprint = await createBegunSprint({ board: TWO, needs: { '1-1-a': [], '1-2-b': [] }, files });
  const wait = 'until git cat-file -e main:src 2>/dev/null; do sleep 0.1; done';
  // The first checkout is that of the checks, so the third is the second story's.
  sprint.git('config', 'filter.slow.smudge', `case $(pwd) in *-3) ${wait};; esac; cat`);
  const sawOther = [];
  sprint.puppet.on('dev', (call) => [sawOther.push(call.exists('src')), call.work()]);

  await sprint.exits(0, 'run', ...UNREVIEWED);

  expect(sawOther).toEqual([false, true]);
});

test('a story may turn a folder into a file, and a file into a folder', async () => {
  const sprint = await createBegunSprint({
    board: TWO,
    files: { 'conf/a.txt': 'a', notes: 'n' },
    env: { MY_API_KEY: 'sk-kite-0123456789' },
  });
  sprint.puppet.on('1-1-a dev', (call) => {
    call.sh('rm -r conf notes && echo c > conf && mkdir notes && echo b > notes/b.txt');
    call.work();
  });

  await sprint.exits(0, 'run', ...UNREVIEWED);

  expect([sprint.read('conf'), sprint.read('notes/b.txt'), sprint.git('status', '--porcelain')]).toEqual([
    'c\n',
    'b\n',
    '',
  ]);
});

test('a story that would commit a build folder is sent back, and source of that name lands', async () => {
  const marks = { 'api/target': 'CACHEDIR.TAG', 'App/obj': 'project.assets.json' };
  const folders = Object.keys(marks);
  const sprint = await createBegunSprint();
  sprint.puppet.on('dev', (call) => {
    call.work();
    call.write('src/target/aim.rs', 'x');
    for (const folder of folders) {
      for (const name of [marks[folder], 'debug/app']) call.write(`${folder}/${name}`, 'x');
      if (call.attempt > 1) call.sh(`echo /${folder} >> .gitignore; git rm -rq --cached --ignore-unmatch ${folder}`);
    }
  });

  await sprint.exits(0, 'run', ...UNREVIEWED);

  for (const folder of folders) expect(sprint.puppet.calls[1].prompt).toContain(`${folder} would be committed`);
  expect(sprint.git('ls-files', ...folders, 'src/target')).toBe('src/target/aim.rs');
});
