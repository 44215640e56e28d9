import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { until } from '../system/processes.ts';
import { openChecked, textsOf } from './project.ts';

// A command's deadline, by the one that it was given. No real one is both short enough to wait for and safe.
const deadlines = vi.hoisted(() => ({ of: (ms) => ms }));
vi.mock('../../src/system/shell.ts', async (original) => {
  const { runShell } = await original();
  return {
    runShell: (command, options) => runShell(command, { ...options, timeoutMs: deadlines.of(options.timeoutMs) }),
  };
});

function bendDeadlines(of) {
  const spy = vi.spyOn(deadlines, 'of').mockImplementation(of);
  onTestFinished(() => spy.mockRestore());
}

/** Each tree's own check.sh is its check. */
async function withScript(config = {}) {
  const project = await openChecked({ files: { 'check.sh': '' }, config: { verify: ['sh check.sh'], ...config } });
  await project.baseline();
  return { ...project, story: (key, script) => project.task(key, { 'check.sh': script }) };
}

const note = (word) => `echo ${word} >> "$OUT/log"`;
const waitFor = (name) => `until test -e "$OUT/${name}"; do sleep 0.05; done`;

test('a flake passes a gate and a landing and is reported, and a failure that repeats does not', async () => {
  const { story, log, task } = await withScript();
  const flaky = await story('one', `${note('run')}; test $(($(wc -l < "$OUT/log") % 2)) = 0`);
  const said = [expect.stringMatching(/^`sh check.sh` is flaky/)];

  expect(textsOf(await flaky.gate(), 'flaky')).toEqual(said);
  await (await task('other', { b: '' })).land();
  const { kind, checks } = await flaky.land();
  expect([kind, textsOf(checks[1].verdict, 'flaky')]).toEqual(['landed', said]);

  expect(await (await story('two', `${note('run')}; false`)).gate()).toMatchObject({ ok: false });
  expect(log()).toHaveLength(6);
});

test('checks run side by side until they are seen to disturb each other', async () => {
  const { story, log, out, verifier } = await withScript();
  const script = (key) => `${note(key)}; mkdir "$OUT/database" || exit 1; ${waitFor('go')}; rmdir "$OUT/database"`;
  const stories = [await story('one', script('one')), await story('two', script('two'))];
  const oneAtATime = vi.spyOn(verifier.turns, 'oneAtATime');
  const take = vi.spyOn(verifier.turns, 'take');

  const gates = Promise.all(stories.map((each) => each.gate()));
  await until(() => take.mock.calls.some(([alone]) => alone));
  expect(log().toSorted()).toEqual(['one', 'two']);
  writeFileSync(join(out, 'go'), '');
  expect((await gates).flatMap((verdict) => textsOf(verdict, 'flaky'))).toEqual([
    expect.stringContaining('now run one at a time'),
  ]);
  expect(oneAtATime).toHaveBeenCalled();
});

async function holdPort() {
  const server = createServer().listen(0);
  await once(server, 'listening');
  onTestFinished(() => server.close());
  const { port } = server.address();
  const listen = `node -e 'const s = require("net").createServer().listen(${port}, () => s.close())'`;
  return { server, port, script: `${listen}; code=$?; ${note('run')}; exit $code` };
}

test('a busy port is waited for, and one that stays busy is no fault of the story', async () => {
  const { story, log, workspace } = await withScript();
  const { server, port, script } = await holdPort();
  const waiting = await story('one', script);

  const gate = waiting.gate();
  await until(() => log().length === 1);
  server.close();
  expect(textsOf(await gate, 'flaky')).toEqual([
    `\`sh check.sh\` found port ${port} taken, and passed once it was free.`,
  ]);

  const held = await holdPort();
  const blocked = await story('two', held.script);
  workspace.config.verifyTimeoutMs = 1;
  bendDeadlines(() => 60_000);
  expect(await blocked.gate()).toMatchObject({
    blocked: true,
    evidence: expect.stringContaining(`need port ${held.port}`),
  });
});

test('a check that hangs holds up no other story, even when they go one at a time', async () => {
  const { story, log, out, verifier } = await withScript({ verifyJobs: 1 });
  const [hanging, sound] = [await story('one', `${note('one')}; ${waitFor('go')}`), await story('two', 'true')];
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());

  const stuck = hanging.gate();
  while (log().length === 0) await new Promise((done) => setTimeout(done, 20));
  const behind = sound.gate();
  vi.advanceTimersByTime(15_000 + 3 * verifier.longestMs);
  expect(await behind).toMatchObject({ ok: true });
  writeFileSync(join(out, 'go'), '');
  expect(await stuck).toMatchObject({ ok: true });
});

test('a merge that hangs is ended long before verify_timeout, since all other landings wait for it', async () => {
  const { task, workspace } = await withScript({ verify: ['test ! -e b || test ! -e c || sleep 9999'] });
  const stories = [await task('one', { b: '' }), await task('two', { c: '' })];
  for (const each of stories) await each.gate();
  await stories[0].land();

  bendDeadlines((ms) => (ms < workspace.config.verifyTimeoutMs ? 1 : ms));
  const { kind, checks } = await stories[1].land();
  expect([kind, checks[1].verdict.evidence]).toEqual([
    'checks failed',
    expect.stringContaining('hangs with the work that landed'),
  ]);
});
