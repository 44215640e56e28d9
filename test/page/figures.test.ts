import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { formatDuration } from '../../src/text/duration.ts';
import { formatDollars, formatTokens } from '../../src/views/format.ts';
import { readyForDev, realSprint, WORK } from '../rig/real-sprint.ts';
import { createSprint, until } from '../rig/sprint.ts';
import { card, node, openAttempt, press, runIs, says, serve, tabHolds, visit } from './rig.ts';

const figures = (page) =>
  page
    .locator('.overview dl > div')
    .evaluateAll((all) => all.map((each) => [...each.children].map((part) => part.textContent)));
const rows = (page, by) =>
  page
    .getByRole('region', { name: `Cost by ${by}` })
    .locator('tbody tr')
    .evaluateAll((all) => all.map((row) => [...row.children].map((cell) => cell.textContent.trim()).filter(Boolean)));

test('the page, status and git agree after a kill and after the resume, and no time is lost', {
  timeout: 300_000,
}, async () => {
  const sprint = await createSprint(readyForDev('1-1-a', '1-2-b'));
  const held = Promise.all(['1-1-a dev', '1-2-b dev'].map((label) => sprint.puppet.hold(label)));
  const controller = sprint.cli('run', '--skip', 'review', '--jobs', '2');
  const [short, long] = await held;
  const page = await visit((await serve(sprint)).url);
  const agree = async () => {
    const status = await sprint.status();
    const { stories, usage, work } = status;
    const done = stories.filter(({ state }) => state === 'done').length;
    await until(async () => {
      const [progress, , time, attempts] = await figures(page);
      expect(progress[1]).toBe(`${done} of 2`);
      expect(time).toEqual(['Time', formatDuration(usage.ms), `${formatDuration(work.total.ms)} of work`]);
      expect(attempts[1]).toBe(String(work.total.attempts));
      const byStory = (await rows(page, 'story')).map(([name, time]) => [name.split(' ')[0], time]);
      expect(byStory.sort()).toEqual(stories.map(({ number, usage }) => [number, formatDuration(usage.ms)]));
    });
    expect(work.total.ms).toBe(stories[0].usage.ms + stories[1].usage.ms);
    return status;
  };
  const end = async (call) => {
    call.finish();
    const attempts = join(sprint.runDir(), 'attempts');
    const dir = readdirSync(attempts).find((name) => name.includes(call.story));
    await until(() => expect(existsSync(join(attempts, dir, 'exit.json'))).toBe(true));
  };

  const before = await sprint.status();
  controller.kill('SIGKILL');
  await controller;
  await end(short);
  await node(page, /1\.1.*Waits for a resume/).waitFor();
  await node(page, /1\.2.*Running dev/).waitFor();
  const lead = ({ stories }) => stories[1].usage.ms - stories[0].usage.ms;
  await until(async () => expect(lead(await sprint.status())).toBeGreaterThan(2000));
  await end(long);
  await node(page, /1\.2.*Waits for a resume/).waitFor();
  const killed = await agree();
  expect(killed.usage.ms).toBeGreaterThan(before.usage.ms + 1500);

  await press(page, 'Resume');
  await runIs(page, 'Done');
  await sprint.exits(0, 'wait');
  const resumed = await agree();
  expect(resumed.usage.ms).toBeGreaterThan(killed.usage.ms);
  // Each dev has the time that it took, and the short one has none of the long one's.
  const [idled] = sprint.events().filter(({ type }) => type === 'attempt-idled');
  expect(idled.ms).toBeGreaterThan(1500);
  const devs = sprint.events().filter(({ type, id }) => type === 'attempt-ended' && id <= 2);
  const shortEnd = devs.find(({ id }) => id === idled.attempt);
  expect(shortEnd.ms).toBeLessThan(shortEnd.elapsed - idled.ms + 100);
  expect(devs.find((each) => each !== shortEnd).ms).toBeGreaterThanOrEqual(killed.stories[1].usage.ms);

  expect((await figures(page))[1]).toEqual(['Cost', 'Unknown', 'no agent reports it']);
  expect(resumed.usage.unknown).toBe(true);
  expect((await sprint.exits(0, 'status')).stdout).toContain('cost unknown');
  await node(page, '1.2').click();
  const commit = sprint.git('log', '-1', '--format=%H', '--grep=1-2-b');
  expect(resumed.stories[1].commit).toBe(commit);
  await page
    .getByRole('dialog')
    .getByText(`commit ${commit.slice(0, 7)}`)
    .waitFor();
});

test('a run of the real claude and codex shows their usage, and an answer reaches the resumed session', {
  timeout: 300_000,
}, async () => {
  const routes = [{ step: 'review', use: ['codex'] }, { use: ['claude'] }];
  const sprint = await realSprint({ config: { routes } });
  sprint.script(
    '1-1-a dev',
    { shell: 'echo "Which colour?" > "$STORYLOOP_TMP/blocked.md"' },
    { text: 'words-of-the-first-turn' },
    { shell: WORK.dev },
  );
  await sprint.exits(3, 'run');
  const ui = await serve(sprint);
  const page = await visit(ui.url);
  await card(page, '1-1-a').getByLabel('Your answer').fill('Vermilion');
  await press(page, 'Answer');
  await says(page, 'will be given your answer');
  // Not from the page, which would start the agents outside their private network.
  await sprint.exits(0, 'resume');
  await runIs(page, 'Done');

  const [first, second] = sprint.attempts('dev');
  expect(second.resume.id).toBe(first.end.session.id);
  expect(sprint.requests('1-1-a dev')[2].text).toMatch(/words-of-the-first-turn.*Vermilion/s);
  const { usage, work } = await sprint.status();
  expect(work.byAgent.map(({ name, tokens }) => [name, tokens > 0])).toEqual([
    ['claude', true],
    ['codex', true],
  ]);
  expect((await figures(page))[1].slice(1)).toEqual([
    formatDollars(usage),
    expect.stringContaining(`${formatTokens(usage.tokens)} tokens`),
  ]);
  await page.getByRole('region', { name: 'Cost by agent' }).getByRole('button', { name: 'time' }).click();
  const byTime = work.byAgent.toSorted((a, b) => b.ms - a.ms);
  expect((await rows(page, 'agent')).map((row) => row.slice(0, 3))).toEqual(
    byTime.map(({ name, ms, tokens }) => [name, formatDuration(ms), formatTokens(tokens)]),
  );
  await node(page, '1.1').click();
  await openAttempt(page, 'review');
  await tabHolds(page, 'Transcript', 'Verdicts');
});
