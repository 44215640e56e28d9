import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readyForDev } from '../rig/real-sprint.ts';
import { ARTIFACTS, createSprint, until } from '../rig/sprint.ts';
import { having, resultsIn, runLoop, step, stepsCalled, under } from '../rig/steps.ts';

const RUN = ['run', '--loop', 'mine'];
const boardless = (steps, more = {}) => createSprint({ board: null, files: runLoop(steps), ...more });
const started = (sprint) => sprint.events().flatMap((event) => (event.type === 'attempt-started' ? event.step : []));
const sha = (text) => createHash('sha256').update(text).digest('hex');

function attemptFile(sprint, ending, file) {
  const attempts = join(sprint.runDir(), 'attempts');
  const folder = readdirSync(attempts).find((name) => name.endsWith(ending));
  return readFileSync(join(attempts, folder, file), 'utf8');
}

test('read steps overlap, and a step starts the moment its own needs pass', async () => {
  const read = (needs) => ({ access: 'read', needs });
  const sprint = await boardless({
    slow: read([]),
    quick: read([]),
    next: read(['quick']),
    last: read(['slow', 'next']),
  });
  const held = ['slow', 'quick', 'next'].map(sprint.puppet.hold);
  const run = sprint.exits(0, ...RUN);

  const [slow, quick] = await Promise.all(held.slice(0, 2));
  quick.exit();
  (await held[2]).exit();
  await until(() => expect(sprint.events().filter(({ type }) => type === 'attempt-ended')).toHaveLength(2));
  expect(started(sprint)).toEqual(['slow', 'quick', 'next']);
  slow.exit();

  await run;
  expect(stepsCalled(sprint).at(-1)).toBe('last');
  expect(sprint.subjects()).toEqual([]);
  expect(sprint.git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
});

test('write steps take turns, and a failed one holds only its dependents until it is retried', async () => {
  const sprint = await boardless({
    bad: { needs: [], attempts: 1, gate: [{ file: 'bad.txt' }] },
    after: {},
    apart: { needs: [] },
  });
  sprint.puppet.on('apart', (call) => call.write('apart.txt', 'x'));

  await sprint.exits(3, ...RUN);

  expect(stepsCalled(sprint)).toEqual(['bad', 'apart']);
  const order = sprint.events().flatMap(({ type }) => /^attempt-(.*)/.exec(type)?.[1] ?? []);
  expect(order).toEqual(['started', 'ended', 'started', 'ended']);
  expect((await sprint.status()).tasks).toMatchObject([{ key: 'run', state: 'parked', step: 'bad' }]);
  expect(sprint.subjects()).toEqual([]);

  sprint.puppet.on('bad', (call) => call.write('bad.txt', 'x'));
  await sprint.exits(0, 'retry', 'run');
  await sprint.exits(0, 'resume');
  expect(stepsCalled(sprint)).toEqual(['bad', 'apart', 'bad', 'after']);
  expect(sprint.subjects()).toEqual(['chore: mine']);
  expect(sprint.git('show', '--format=', '--name-only').split('\n')).toEqual(['apart.txt', 'bad.txt']);
});

test('a command is repaired, hands on its result and decides a condition once, and a path through a file fails a gate like a missing one', async () => {
  const sprint = await boardless({
    count: {
      run: `test -e mended || { echo "no such table" >&2; exit 4; }; echo '{"n": 2}'`,
      repair: 'mend',
      output: having('n', 'number'),
    },
    mend: {},
    never: { when: 'steps.count.output.n > 5' },
    twice: {
      when: 'steps.count.output.n == 2',
      body: 'There are {{ steps.count.output.n }}.',
      gate: [{ file: 'out/report.md' }],
    },
  });
  sprint.puppet.on('mend', (call) => call.write('mended', ''));
  sprint.puppet.on('twice', (call) =>
    call.sh(call.attempt === 1 ? 'echo x > out' : 'rm out; mkdir out; echo x > out/report.md'),
  );

  await sprint.exits(0, ...RUN);

  expect(stepsCalled(sprint)).toEqual(['mend', 'twice', 'twice']);
  expect(sprint.puppet.calls[0].prompt).toContain('no such table');
  expect(sprint.puppet.calls[1].prompt).toContain('There are 2.');
  expect(sprint.puppet.calls[2].prompt).toMatch(/<evidence>[^<]*out\/report.md/);
  expect(sprint.events().filter(({ type }) => type === 'condition-judged')).toMatchObject([
    { step: 'never', holds: false },
    { step: 'twice', holds: true },
  ]);
});

test('a command is ended at its timeout', async () => {
  const sprint = await boardless({ hang: { run: 'sleep 600', timeout: '1s' }, after: {} });
  await sprint.exits(3, ...RUN);
  expect((await sprint.status()).tasks[0].reason).toContain('hang did not finish within its timeout');
  expect(sprint.puppet.calls).toEqual([]);
});

test("a story's key reaches a command as text, through its variables", async () => {
  const key = '1-1-a$(touch pwned)';
  const sprint = await createSprint({
    board: { [key]: 'backlog' },
    files: { '.storyloop/loops/mine/1-name.md': step({ run: 'printf %s "$STORYLOOP_STORY" > name.txt' }) },
  });
  await sprint.exits(0, ...RUN);
  expect(sprint.read('name.txt')).toBe(key);
  expect(sprint.exists('pwned')).toBe(false);
});

test('what a step that cannot write changes is undone, a bad result is retried with its errors, and a good one reaches agents and commands', async () => {
  const sprint = await boardless({
    look: { access: 'read', output: having('risk') },
    tell: { tools: ['Read', 'Grep'], attempts: 2 },
    keep: { run: 'cp "$STORYLOOP_TMP/results.json" "$HOME/kept.json"', needs: ['look'] },
  });
  sprint.puppet.on('look', (call) => {
    if (call.attempt === 1) call.write('stray.txt', 'x');
    call.output({ risk: call.attempt === 2 ? 7 : '$(low)' });
  });
  sprint.puppet.on('tell', (call) => call.attempt === 1 && call.write('notes.txt', ''));

  await sprint.exits(0, ...RUN);

  const [, second, third, tell, tellAgain] = sprint.puppet.calls;
  expect(second.prompt).toContain('may only read, but it changed stray.txt');
  expect(third.prompt).toContain('/risk must be string');
  expect(resultsIn(tell)).toEqual({ look: { risk: '$(low)' } });
  expect(JSON.parse(sprint.read('../home/kept.json'))).toEqual({ look: { risk: '$(low)' } });
  expect(tellAgain.prompt).toContain("This step's tools are Read, Grep, but the agent changed notes.txt");
  expect([sprint.subjects(), sprint.exists('notes.txt')]).toEqual([[], false]);
});

test('a file that was there before, or that an earlier attempt left, passes no gate', async () => {
  const gate = [{ file: { path: 'out.json', schema: having('ok') } }, { run: 'test "$STORYLOOP_ATTEMPT" -gt 2' }];
  const files = { ...runLoop({ make: { attempts: 4, gate } }), 'out.json': '{"ok": "old"}' };
  const sprint = await createSprint({ board: null, files });
  sprint.puppet.on('make', (call) => call.attempt % 2 === 0 && call.write('out.json', '{"ok": "new"}'));

  await sprint.exits(0, ...RUN);

  const stale = sprint.puppet.calls.map(({ prompt }) => prompt.includes('was not written in this attempt'));
  expect(stale).toEqual([false, true, false, true]);
  expect(sprint.read('out.json')).toBe('{"ok": "new"}');
});

test('an attempt leaves an audit record, with secrets masked', async () => {
  const secret = 'tok-9f8e7d6c5b4a';
  const story = '# Story\n\n- [ ] Write it\n';
  const sprint = await createSprint({
    board: { '1-1-a': 'ready-for-dev' },
    env: { DEPLOY_TOKEN: secret },
    files: {
      [`${ARTIFACTS}/1-1-a.md`]: story,
      '.storyloop/steps/25-leak.md': step({ run: 'echo "using $DEPLOY_TOKEN" >&2; exit 9' }),
    },
  });

  await sprint.exits(3, 'run', '--agent', 'dev=puppet:big');

  const dev = JSON.parse(attemptFile(sprint, '-dev', 'audit.json'));
  expect(dev).toMatchObject({
    agent: { name: 'puppet', model: 'big' },
    hashes: { prompt: sha(sprint.puppet.calls[0].prompt), inputs: { [`${ARTIFACTS}/1-1-a.md`]: sha(story) } },
    checks: ['committable', 'status', 'tasks-done', 'changed', 'verify'].map((name) => ({ name, ok: true })),
    exit: { code: 0 },
    usage: { usd: 0, tokens: 0 },
  });
  expect(Date.parse(dev.endedAt)).toBeGreaterThanOrEqual(Date.parse(dev.startedAt));
  const leak = attemptFile(sprint, '-leak', 'audit.json');
  expect(JSON.parse(leak).exit).toMatchObject({ code: 9, stderrTail: expect.stringContaining('using [masked]') });
  expect(leak + JSON.stringify(sprint.events())).not.toContain(secret);
});

test('--skip leaves a step out, and step files that are edited during a run change nothing', async () => {
  const sprint = await boardless({ first: {}, left: {}, last: { body: 'As it was.' } });
  const held = sprint.puppet.hold('first');
  const run = sprint.cli(...RUN, '--skip', 'left');
  const first = await held;
  run.kill('SIGKILL');
  await run;
  sprint.write('.storyloop/loops/mine/3-last.md', '---\nbroken');
  sprint.write('.storyloop/loops/mine/4-new.md', step({ scope: 'run' }));
  first.exit();

  await sprint.exits(0, 'resume');

  expect(stepsCalled(sprint)).toEqual(['first', 'last']);
  expect(sprint.puppet.calls[1].prompt).toContain('As it was.');
});

test('run and epic steps go before and after the stories, land their changes, and pass results across', async () => {
  const says = (fields, body) => step({ ...fields, output: having('from') }, body);
  const sprint = await createSprint({
    board: { '1-1-a': 'backlog', '1-2-b': 'backlog', '2-1-c': 'backlog' },
    files: under('.storyloop/loops/mine', {
      '1-open.md': says({ scope: 'run' }),
      '2-begin.md': says({ scope: 'epic' }),
      '3-work.md': says({}, 'Begun by {{ steps.begin.output.from }}.'),
      '4-sum.md': says(
        { scope: 'epic' },
        '{% for pair in steps.work.output %}[{{ pair[0] }}={{ pair[1].from }}]{% endfor %}',
      ),
      '5-close.md': says({ scope: 'run' }),
    }),
  });
  sprint.puppet.on(/./, (call) => {
    const from = `${call.step}${call.story || call.env.STORYLOOP_EPIC}`;
    call.write(`${from}.txt`, from);
    call.output({ from });
  });

  await sprint.exits(0, ...RUN, 'all');

  const call = (label) => sprint.puppet.calls.find((each) => each.label === label);
  expect(call('2-1-c work').prompt).toContain('Begun by begin2.');
  expect(call('epic-1 sum').prompt).toContain('[1-1-a=work1-1-a][1-2-b=work1-2-b]\n');
  expect(call('epic-2 sum').prompt).toContain('\n[2-1-c=work2-1-c]\n');
  expect(resultsIn(call('epic- close'))).toEqual({
    open: { from: 'open' },
    begin: { 'epic-1': { from: 'begin1' }, 'epic-2': { from: 'begin2' } },
    work: { '1-1-a': { from: 'work1-1-a' }, '1-2-b': { from: 'work1-2-b' }, '2-1-c': { from: 'work2-1-c' } },
    sum: { 'epic-1': { from: 'sum1' }, 'epic-2': { from: 'sum2' } },
  });
  const landed = sprint.git('log', '--reverse', '--format=', '--name-only', '--', '*.txt').split(/\n+/);
  expect(landed.filter((file) => !/2\.txt|c\.txt/.test(file))).toEqual(
    ['open', 'begin1', 'work1-1-a', 'work1-2-b', 'sum1', 'close'].map((name) => `${name}.txt`),
  );
  expect(sprint.subjects()).toHaveLength(9);
});

test('code that a step changes after the review is reviewed too', async () => {
  const ready = readyForDev('1-1-a');
  const sprint = await createSprint({
    ...ready,
    files: { ...ready.files, '.storyloop/steps/45-polish.md': 'Polish it.' },
  });
  sprint.puppet.on('polish', (call) => call.write('src/late.txt', 'x'));
  await sprint.exits(0, 'run');
  expect(stepsCalled(sprint)).toEqual(['dev', 'review', 'polish', 'review']);
  expect(sprint.read('src/late.txt')).toBe('x');
});
