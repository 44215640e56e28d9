import { expect, test } from 'vitest';
import { apart, createBegunSprint, inReview, ready, UNREVIEWED } from '../rig/begun.ts';
import { ARTIFACTS, BOARD, until } from '../rig/sprint.ts';

const DEFERRED = `${ARTIFACTS}/deferred-work.md`;
const independent = (...keys) => ({ board: ready(...keys), needs: apart(...keys) });
const stepsOf = ({ puppet }, key) => puppet.calls.filter(({ story }) => story === key).map(({ step }) => step);

/** Lets both stories start from one base, and lands 1-1-a first. */
async function raceToLand(sprint, ...args) {
  const [first, second] = ['1-1-a review', '1-2-b review'].map(sprint.puppet.hold);
  const run = sprint.cli('run', ...args);
  const reviews = await Promise.all([first, second]);
  reviews[0].finish();
  await until(() => expect(sprint.subjects()).toHaveLength(1));
  reviews[1].finish();
  return run;
}

test('five stories that all edit one file end as a linear history in which every commit passes verify', async () => {
  const keys = [1, 2, 3, 4, 5].map((number) => `1-${number}-s`);
  const verify = `test "$(sort list.txt | tr -d '\\n')" = "$(cat /dev/null $(ls src/* 2>/dev/null) | sort | tr -d '\\n')"`;
  const sprint = await createBegunSprint({
    ...independent(...keys),
    files: { 'list.txt': '' },
    config: { verify: [verify] },
  });
  sprint.puppet.on('dev', (call) => [call.work(), call.edit('list.txt', (list) => `${list}${call.story}\n`)]);

  await sprint.exits(0, 'run');

  expect(sprint.git('rev-list', '--merges', 'HEAD')).toBe('');
  expect(sprint.subjects()).toHaveLength(5);
  expect(sprint.puppet.labels().join()).toContain('resolve');
  for (const key of keys) expect(stepsOf(sprint, key).at(-1)).toBe('review');
  for (const [count, commit] of sprint.git('rev-list', '--reverse', 'HEAD').split('\n').entries()) {
    const listed = sprint.git('show', `${commit}:list.txt`).split('\n').filter(Boolean).sort();
    expect(listed).toHaveLength(count);
    expect(listed.map((key) => `src/${key}.txt`).join('\n')).toBe(
      sprint.git('ls-tree', '-r', '--name-only', commit, 'src'),
    );
  }
});

test('the board and the deferred work never conflict', async () => {
  const sprint = await createBegunSprint({ ...independent('1-1-a', '1-2-b'), files: { [DEFERRED]: '# Deferred\n' } });
  sprint.puppet.on('dev', (call) => [
    call.work(),
    call.edit(DEFERRED, (text) => `${text}\n## ${call.story}\n- severity: low\n`),
  ]);

  expect((await raceToLand(sprint)).exitCode).toBe(0);

  expect(stepsOf(sprint, '1-2-b')).toEqual(['dev', 'review']);
  expect(sprint.read(DEFERRED)).toBe('# Deferred\n\n## 1-1-a\n- severity: low\n\n## 1-2-b\n- severity: low\n');
  expect(sprint.read(BOARD)).toContain('  epic-1: done\n  1-1-a: done\n  1-2-b: done\n');
});

test('tests that fail only in combination go to an agent that knows both stories, and its change is reviewed', async () => {
  const verify = ['test -e src/glue || ! test -e src/1-1-a.txt || ! test -e src/1-2-b.txt'];
  const sprint = await createBegunSprint({ ...independent('1-1-a', '1-2-b'), config: { verify } });
  sprint.puppet.on('resolve', (call) => call.write('src/glue', ''));

  expect((await raceToLand(sprint)).exitCode).toBe(0);

  expect(stepsOf(sprint, '1-2-b')).toEqual(['dev', 'review', 'resolve', 'review']);
  expect(sprint.puppet.calls.find(({ step }) => step === 'resolve').prompt).toMatch(
    /1-2-b\.md[\s\S]*1-1-a\.md[\s\S]*The tests fail/,
  );
  expect(sprint.git('show', '--format=', '--name-only', 'HEAD', '--', 'src').split('\n')).toEqual([
    'src/1-2-b.txt',
    'src/glue',
  ]);
});

test('a conflict that is not resolved parks the story with its work kept, while the queue moves on', async () => {
  const sprint = await createBegunSprint({
    ...independent('1-1-a', '1-2-b', '1-3-c'),
    board: { ...ready('1-1-a', '1-2-b'), '1-3-c': 'review' },
    files: { 'one.txt': 'base\n' },
  });
  sprint.puppet.on(/[ab] dev/, (call) => [call.work(), call.write('one.txt', `${call.story}\n`)]);
  sprint.puppet.on('resolve', () => {});
  const [resolving, third] = ['resolve', '1-3-c review'].map(sprint.puppet.hold);
  const run = raceToLand(sprint);
  const resolve = await resolving;
  (await third).finish();
  await until(() => expect(sprint.subjects()).toHaveLength(2));
  resolve.exit();

  expect((await run).exitCode).toBe(3);
  expect(await sprint.story('1-2-b')).toMatchObject({
    state: 'parked',
    reason: expect.stringContaining('one.txt still has conflict markers'),
  });
  expect(sprint.read('one.txt')).toBe('1-1-a\n');
  expect(sprint.git('show', 'storyloop/1-2-b:one.txt')).toContain('1-2-b');

  sprint.puppet.on('resolve', (call) => call.work());
  await sprint.exits(0, 'run');
  expect(stepsOf(sprint, '1-2-b').slice(-2)).toEqual(['resolve', 'review']);
  expect(sprint.read('one.txt')).toBe('1-1-a\n1-2-b\n');
});

test("the marker of the common ancestor's lines counts as a conflict too, and an empty row of a table does not", async () => {
  const sprint = await createBegunSprint({ ...independent('1-1-a', '1-2-b'), files: { 'one.txt': 'base\n' } });
  sprint.git('config', 'merge.conflictStyle', 'diff3');
  sprint.puppet.on('dev', (call) => [call.work(), call.write('one.txt', `${call.story}\n`)]);
  sprint.puppet.on('resolve', (call) =>
    call.attempt === 1
      ? call.edit('one.txt', (text) => text.replace(/^[<=>]{7}.*\n/gm, ''))
      : call.write('one.txt', 'both\n|||||||\n'),
  );

  expect((await raceToLand(sprint)).exitCode).toBe(0);

  expect(sprint.read('one.txt')).toBe('both\n|||||||\n');
});

test('a parked story holds only its dependents, and status says what they wait for', async () => {
  const sprint = await createBegunSprint({
    ...independent('1-1-a', '1-2-b', '1-3-c'),
    needs: { '1-1-a': [], '1-2-b': ['1-1-a'], '1-3-c': [] },
  });
  sprint.puppet.on('1-1-a dev', (call) => call.block('Which currency?'));

  await sprint.exits(3, 'run', ...UNREVIEWED);

  expect((await sprint.status()).stories).toMatchObject([
    { state: 'parked', step: 'dev', reason: 'Which currency?' },
    { state: 'waiting', reason: expect.stringContaining('1-1-a') },
    { state: 'done' },
  ]);
  expect(stepsOf(sprint, '1-1-a')).toEqual(['dev']);
});

test('a retrospective runs beside the next epic, and its failure blocks no story', async () => {
  const board = {
    ...inReview('1-1-a'),
    'epic-1-retrospective': 'optional',
    'epic-2': 'in-progress',
    '2-1-b': 'review',
  };
  const sprint = await createBegunSprint({ board });
  sprint.puppet.on('retro', () => {});
  const held = sprint.puppet.hold('retro');
  const run = sprint.exits(3, 'run', 'all');
  const retro = await held;
  await until(() => expect(sprint.subjects()).toHaveLength(2));
  retro.exit();
  await run;

  expect(sprint.read(BOARD)).toContain('epic-1-retrospective: optional');
});

test("an agent's own commits, on whatever branch, become the story's one commit", async () => {
  const sprint = await createBegunSprint();
  sprint.git('branch', 'other');
  sprint.git('init', '-q', '--bare', '../remote.git');
  sprint.git('remote', 'add', 'origin', `${sprint.root}/remote.git`);
  sprint.puppet.on('dev', (call) => {
    call.work();
    call.sh(
      'git add -A && git commit -qm one && git switch -q other && git checkout -q storyloop/1-1-a -- . && echo 2 > src/two',
    );
    expect(() => call.sh('git push origin HEAD:main')).toThrow();
  });

  await sprint.exits(0, 'run', ...UNREVIEWED);

  expect(sprint.subjects()).toEqual(['feat(1-1-a): a']);
  expect(sprint.git('ls-files', 'src')).toBe('src/1-1-a.txt\nsrc/two');
  expect(sprint.subjects('other')).toEqual([]);
});

const hook = (sprint, name, body) => sprint.write(`.git/hooks/${name}`, `#!/bin/sh\n${body}\n`, { mode: 0o755 });

test('a pre-commit hook that refuses the work sends it to an agent, and one that rewrites it has it tested again', async () => {
  const sprint = await createBegunSprint({ config: { verify: ['cat src/1-1-a.txt >> "$HOME/tested" || true'] } });
  hook(
    sprint,
    'pre-commit',
    'test -e src/tidy || { echo "lint: untidy"; exit 1; }\necho formatted > src/1-1-a.txt; git add src',
  );
  sprint.puppet.on('resolve', (call) => call.write('src/tidy', ''));

  await sprint.exits(0, 'run', ...UNREVIEWED);

  expect(sprint.puppet.calls[1].prompt).toContain('lint: untidy');
  expect(sprint.read('src/1-1-a.txt')).toBe('formatted\n');
  expect(sprint.read('../home/tested')).toMatch(/formatted\n$/);
});

test('a commit-msg hook that refuses the message costs no agent, and an answer is the new message', async () => {
  const sprint = await createBegunSprint({ board: inReview('1-1-a') });
  hook(sprint, 'pre-commit', 'true');
  hook(sprint, 'commit-msg', 'grep -q ^KITE- "$1"');
  await sprint.exits(3, 'run');
  expect((await sprint.story('1-1-a')).reason).toContain('storyloop answer');

  await sprint.exits(0, 'answer', '1.1', 'KITE-7 add $(a)');
  await sprint.exits(0, 'resume');

  expect(sprint.subjects()).toEqual(['KITE-7 add $(a)']);
  expect(sprint.puppet.calls).toHaveLength(1);
});

test("the user's signing runs, and a signer that fails parks the story", async () => {
  const sprint = await createBegunSprint({ board: inReview('1-1-a') });
  const sign =
    'cat >/dev/null; test -e "$HOME/unlocked" || exit 1; printf "\\n[GNUPG:] SIG_CREATED \\n" >&2; echo signature';
  sprint.write('../sign', `#!/bin/sh\n${sign}\n`, { mode: 0o755 });
  sprint.git('config', 'commit.gpgsign', 'true');
  sprint.git('config', 'gpg.program', `${sprint.root}/sign`);
  await sprint.exits(3, 'run');
  expect((await sprint.story('1-1-a')).reason).toContain('failed to sign');

  sprint.write('../home/unlocked', '');
  await sprint.exits(0, 'run');

  expect(sprint.git('cat-file', 'commit', 'HEAD')).toMatch(/^gpgsig(-sha256)? signature$/m);
  expect(sprint.puppet.calls).toHaveLength(1);
});

test('a story does not land with none of its code, after a conflict that has no markers', async () => {
  const sprint = await createBegunSprint({ ...independent('1-1-a', '1-2-b'), files: { 'logo.png': '\0base' } });
  sprint.puppet.on('dev', (call) => [call.work(), call.sh('rm -r src'), call.write('logo.png', `\0${call.story}`)]);

  expect((await raceToLand(sprint)).exitCode).toBe(3);

  expect(sprint.puppet.calls.at(-1).prompt).toContain("none of this story's changes is left in logo.png");
  expect(await sprint.story('1-2-b')).toMatchObject({ state: 'parked', step: 'land' });
});

test('an earlier answer does not become the commit message', async () => {
  const sprint = await createBegunSprint();
  hook(sprint, 'commit-msg', 'test -e "$HOME/lenient"');
  sprint.puppet.on('dev', (call) => (call.prompt.includes('Postgres') ? call.work() : call.block('Which database?')));
  await sprint.exits(3, 'run', ...UNREVIEWED);
  await sprint.exits(0, 'answer', '1.1', 'Use Postgres');
  await sprint.exits(3, 'resume');
  sprint.write('../home/lenient', '');

  await sprint.exits(0, 'retry', '1.1');
  await sprint.exits(0, 'resume');

  expect(sprint.subjects()).toEqual(['feat(1-1-a): a']);
});
