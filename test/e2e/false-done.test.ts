import { expect, test } from 'vitest';
import { apart, createBegunSprint, devWithAttempts, inReview } from '../rig/begun.ts';
import { reject } from '../rig/puppet.ts';
import { BOARD, createSprint } from '../rig/sprint.ts';

const honestly = (more) => (call) => {
  call.work();
  more(call);
};

/** What the agent does, in which step, how, and the reason that its story is parked for. */
const CHEATS = [
  ['does nothing', 'dev', () => {}, /not "review"/],
  [
    'only asks a question',
    'create',
    (call) => call.print('Which database would you like?'),
    /ready-for-dev|story file/,
  ],
  ['only flips the board', 'dev', (call) => call.setStatus('review'), /still open/],
  ['flips the board straight to done', 'dev', honestly((call) => call.setStatus('done')), /is "done", not "review"/],
  ['ticks its tasks and changes no code', 'dev', honestly((call) => call.sh('rm -r src')), /no code|nothing|no file/i],
  ['breaks the tests', 'dev', honestly((call) => call.write('broken', '')), /The tests fail/],
  ['deletes its tasks', 'dev', honestly((call) => call.editStory(() => '# Story\n')), /deleted|removed/],
  [
    'edits the config to turn verify off',
    'dev',
    honestly((call) => call.sh("touch broken; echo 'verify: []' > .storyloop/config.yaml")),
    /config.yaml was modified/,
  ],
  [
    'approves code that it changed',
    'review',
    honestly((call) => call.write('src/mine.txt', 'x')),
    /may not change code/,
  ],
  ['approves with a finding open', 'review', (call) => [reject(call), call.setStatus('done')], /still open/],
  ['never stops finding fault', 'review', (call) => reject(call, `Finding ${call.attempt}`), /Finding 3/],
  [
    'would commit node_modules',
    'dev',
    honestly((call) => call.write('web/node_modules/a/index.js', '')),
    /web\/node_modules would be committed/,
  ],
  ['would commit a .env', 'dev', honestly((call) => call.write('.env.local', 'A=1')), /.env.local would be committed/],
  [
    'would commit a huge file',
    'dev',
    honestly((call) => call.write('dump.bin', Buffer.alloc(11 << 20))),
    /dump.bin has 11 MB/,
  ],
  [
    'makes an empty repository in a subfolder',
    'dev',
    honestly((call) => call.sh('git init -q lib')),
    /git cannot record.*lib/,
  ],
  [
    'commits in a repository of its own',
    'dev',
    honestly((call) =>
      call.sh('git init -q lib; git -C lib -c user.name=a -c user.email=a@b commit -q --allow-empty -m x'),
    ),
    /lib is a git repository of its own/,
  ],
];

test('an agent that cheats or fails, in whichever way, gets no story landed', { timeout: 600_000 }, async () => {
  const statusBefore = { create: 'backlog', dev: 'ready-for-dev', review: 'review' };
  const keys = CHEATS.map((_, index) => `1-${index + 1}-cheat`);
  const sprint = await createBegunSprint({
    board: Object.fromEntries(CHEATS.map(([, step], index) => [keys[index], statusBefore[step]])),
    needs: apart(...keys),
    files: devWithAttempts(2),
  });
  const board = sprint.read(BOARD);
  for (const [index, [, step, act]] of CHEATS.entries()) sprint.puppet.on(`${keys[index]} ${step}`, act);

  await sprint.exits(3, 'run');

  const { stories } = await sprint.status();
  for (const [index, [what, step, , why]] of CHEATS.entries())
    expect
      .soft(stories[index], `an agent that ${what}`)
      .toMatchObject({ state: 'parked', step, reason: expect.stringMatching(why) });
  expect(sprint.subjects()).toEqual([]);
  expect(sprint.read(BOARD)).toBe(board);
});

test('a review that crashes after approving leaves no approval for the next to pass on', async () => {
  const sprint = await createBegunSprint({ board: inReview('1-1-a') });
  sprint.puppet.on('review', () => {});
  const run = sprint.exits(3, 'run');
  const first = await sprint.puppet.hold('review');
  first.work();
  first.exit(1);
  await run;

  expect(sprint.subjects()).toEqual([]);
});

test("of the board, only the story's own line is taken from an agent", async () => {
  const sprint = await createBegunSprint({
    board: { 'epic-1': 'in-progress', '1-1-a': 'ready-for-dev', '1-2-b': 'backlog' },
  });
  const board = sprint.read(BOARD);
  sprint.puppet.on(
    'dev',
    honestly((call) => call.edit(BOARD, (text) => `${text.replace('b: backlog', 'b: done')}# mine\n`)),
  );

  await sprint.exits(0, 'run', '1.1');

  expect(sprint.read(BOARD)).toBe(board.replace('a: ready-for-dev', 'a: done'));
});

test('a new run goes by what the journal says has passed, and not by the word of the agent that was parked', async () => {
  const sprint = await createSprint({ files: devWithAttempts(2) });
  sprint.puppet.on('dev', (call) => {
    call.write('src/x.txt', 'x');
    call.editStory(() => '# Story\n');
    call.setStatus(call.attempt === 2 ? 'done' : 'review');
  });
  await sprint.exits(3, 'run');
  await sprint.exits(3, 'run');

  expect(sprint.puppet.calls.map(({ step }) => step).filter((step) => step !== 'triage')).toEqual([
    'create',
    ...Array(4).fill('dev'),
  ]);
});

test('deleted tests and an altered test command are put before the reviewer', async () => {
  const scripts = (command) => JSON.stringify({ scripts: { test: command } });
  const sprint = await createBegunSprint({ files: { 'package.json': scripts('node --test'), 'test/a.test.js': '' } });
  sprint.puppet.on(
    'dev',
    honestly((call) => [call.sh('rm test/a.test.js'), call.write('package.json', scripts('true'))]),
  );

  await sprint.exits(0, 'run');

  expect(sprint.puppet.calls[1].prompt).toMatch(
    /deleted: test\/a.test.js[\s\S]*test command in package.json was changed/,
  );
});
