import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { readyForDev } from '../rig/real-sprint.ts';
import { cliPath, createSprint, until } from '../rig/sprint.ts';
import { card, clipped, node, openAttempt, press, runIs, serve, tabHolds, visit } from './rig.ts';

test('the page follows the demo to its end, and shows what each attempt did', { timeout: 300_000 }, async () => {
  const sprint = await createSprint();
  const demo = { dir: join(sprint.root, 'demo'), env: sprint.env };
  await sprint.exits(0, 'demo', demo.dir, '--detach');
  const cli = (command) =>
    execa(process.execPath, [cliPath(), command], { cwd: demo.dir, env: demo.env, extendEnv: false });
  onTestFinished(async () => void (await cli('stop')));
  // Paused, so that the demo cannot be over before the browser has started.
  await cli('pause');
  await expect(cli('wait')).rejects.toMatchObject({ exitCode: 3 });
  const page = await visit((await serve(demo)).url);
  await node(page, 'Print the almanac', 'waiting').waitFor();
  await press(page, 'Resume');

  await node(page, 'Print the almanac', 'done').waitFor({ timeout: 240_000 });
  await runIs(page, 'Done');
  expect(await page.locator('.progress .figure').textContent()).toBe('5 of 5');
  await page.getByRole('link', { name: '1.1 review, attempt 1: gate failed' }).click();
  await tabHolds(page, 'Gate', 'the phase is negative');
  await page.getByRole('dialog').getByRole('link', { name: 'dev' }).click();
  await tabHolds(page, 'Transcript', 'Wrote src/phase.js');
  await tabHolds(page, 'Prompt', '1-1-find-the-phase');
  await tabHolds(page, 'Diff', '+export function');
  await openAttempt(page, 'review 2');
  await tabHolds(page, 'Tests', 'the moon is new');
});

test('a parked story is answered by keyboard at phone width, and the run resumed', async () => {
  const sprint = await createSprint(readyForDev('1-1-a'));
  sprint.puppet.on('1-1-a dev', (call) =>
    call.prompt.includes('Use Stripe') ? call.work() : call.block('Which provider?'),
  );
  await sprint.exits(3, 'run', '--skip', 'review');
  const page = await visit((await serve(sprint)).url, { viewport: { width: 360, height: 700 } });
  await page.locator('main > :first-child', { hasText: 'Which provider?' }).waitFor();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);

  await node(page, '1.1').press('Enter');
  await page.getByRole('dialog').waitFor();
  await page.keyboard.press('Escape');
  await page.locator('.node:focus', { hasText: '1.1' }).waitFor();
  await page.locator('dialog').waitFor({ state: 'detached' });
  await page.getByLabel('Your answer').fill('Use Stripe');
  await page.keyboard.press('Control+Enter');
  await page.locator('h2:focus', { hasText: 'Needs you' }).waitFor();
  await page.getByRole('button', { name: 'Resume' }).press('Enter');

  await runIs(page, 'Done');
  expect(sprint.subjects()).toEqual(['feat(1-1-a): a']);
});

test('a transcript grows live and stays when the next step starts, and the run is paused, and stopped even with its controller dead', async () => {
  const sprint = await createSprint(readyForDev('1-1-a'));
  const held = sprint.puppet.hold('dev');
  const controller = sprint.cli('run');
  const call = await held;
  const ui = await serve(sprint);
  const page = await visit(ui.url);
  await node(page, '1.1', 'running').click();
  await openAttempt(page, 'dev');
  for (const line of ['first words', 'later words']) {
    call.print(`${line}\n`);
    await tabHolds(page, 'Transcript', line);
  }
  call.print('filler\n'.repeat(200));
  await tabHolds(page, 'Transcript', 'filler');
  const transcript = page.locator('.text');
  await transcript.evaluate((box) => box.scrollTo(0, 40));
  const reviewing = sprint.puppet.hold('review');
  call.finish();
  const review = await reviewing;
  await page.getByRole('dialog').getByText('Running review').waitFor();
  expect(await transcript.evaluate((box) => [box.scrollTop, box.textContent.split('\n', 1)[0]])).toEqual([
    40,
    'first words',
  ]);
  await press(page, 'Close');
  await press(page, 'Pause');
  await runIs(page, 'Paused');
  // Until it has its answer, a resume would start a new controller in place of one that dies.
  await Promise.all([page.waitForResponse((reply) => reply.request().method() === 'POST'), press(page, 'Resume')]);
  await runIs(page, 'Running');

  controller.kill('SIGKILL');
  await runIs(page, 'Interrupted');
  await press(page, 'Stop');
  await page.getByText('The run is stopping').waitFor();
  const isOffered = (await page.getByRole('button', { name: 'Resume' }).count()) > 0;
  if (isOffered) expect(sprint.events().at(-1).type).toBe('controller-ended');
  await review.gone;
  await until(() => expect(sprint.events().at(-1).type).toBe('controller-ended'));
  await page.getByText('The run was stopped.').waitFor();

  ui.child.kill();
  await page.getByRole('alert').filter({ hasText: 'Start it again' }).waitFor();
  await serve(sprint, '--port', new URL(ui.url).port);
  await page.getByRole('alert').filter({ hasText: 'has been restarted' }).waitFor();
});

test('a story is retried from a step and another skipped, and a newer run is offered, which takes neither the page nor typed words', async () => {
  const sprint = await createSprint({
    ...readyForDev('1-2-b'),
    board: { 'epic-1': 'in-progress', '1-1-a': 'backlog', '1-2-b': 'ready-for-dev' },
    needs: { '1-1-a': [], '1-2-b': [] },
  });
  sprint.puppet.on('dev', (call) => call.block('Stuck'));
  await sprint.exits(3, 'run', '--skip', 'review');
  const page = await visit((await serve(sprint)).url);

  await card(page, '1-1-a').getByLabel('Step to retry from').selectOption('create');
  await card(page, '1-1-a').getByLabel('Your answer').fill('Mind the tail');
  await card(page, '1-2-b').getByLabel('Your answer').fill('Half an ans');
  await press(card(page, '1-1-a'), 'Retry');
  await node(page, '1.1', 'waiting').waitFor();
  await press(card(page, '1-2-b'), 'Skip');
  await node(page, '1.2', 'skipped').waitFor();
  expect(sprint.events().slice(-2)).toMatchObject([
    { type: 'retried', task: '1-1-a', from: 'create', text: 'Mind the tail' },
    { type: 'skipped', task: '1-2-b' },
  ]);

  sprint.puppet.on('dev', (call) => call.work());
  await sprint.exits(0, 'run', '--skip', 'review');
  expect(sprint.puppet.calls.findLast(({ label }) => label === '1-1-a dev').prompt).toContain('Mind the tail');
  await page.getByText(/Run 1 ·.*An earlier run/).waitFor();
  expect(await page.getByRole('button', { name: 'Resume' }).count()).toBe(0);
  const earlier = await visit(page.url(), { beside: page });
  await page.getByRole('link', { name: 'Run 2 is newer' }).click();
  await page.getByText('Run 2 ·').waitFor();
  await node(page, '1.2').click();
  expect(await page.getByRole('dialog').getByRole('textbox').inputValue()).toBe('Half an ans');

  await sprint.exits(0, 'clean');
  await earlier.getByRole('alert').filter({ hasText: 'Run 1 is no longer stored' }).waitFor();
});

test('a workflow is drawn as its steps, and its approval is rejected and then given', async () => {
  const step = (fields) => `---\nscope: run\n${fields}\n---\n`;
  const files = {
    'release/10-build.md': step('run: echo built'),
    'release/20-sign-off.md': step('ask: Ship it?'),
    'release/30-ship.md': step('run: echo shipped'),
  };
  const sprint = await createSprint({ board: null, files });
  await sprint.exits(3, 'run', '--loop', './release');
  const page = await visit((await serve(sprint)).url);
  await node(page, 'build', 'done').waitFor();
  await node(page, 'ship', 'waiting').waitFor();

  await page.getByLabel('Why you reject it').fill('Not on a Friday');
  await press(page, 'Reject');
  await page.getByText('Rejected: Not on a Friday').waitFor();
  // No agent has worked before it, so words would reach nobody.
  expect(await page.getByRole('button', { name: 'Answer' }).count()).toBe(0);
  await press(page, 'Retry');
  await press(page, 'Resume');
  await page.getByText('Ship it?').waitFor();
  await runIs(page, 'Unfinished');

  await press(page, 'Approve');
  await press(page, 'Resume');
  await runIs(page, 'Done');
  await node(page, 'ship', 'done').click();
  await tabHolds(page, 'Transcript', 'shipped');
});

test("a script's calls are shown by phase, with its log and result, and an export keeps only their labels", async () => {
  const script = `export const meta = { name: 'audit', description: 'Looks around' };
    phase('Scan');
    log('two files to read');
    const alike = (file) => () => agent('in-prompt: ' + 'look at it with great care, '.repeat(5) + file);
    await parallel([() => agent('Read a.js', { label: 'first file:/home/a/x.js' }), alike('b.js'), alike('c.js')]);
    phase('Verify');
    await agent('Check it', { label: 'verdict' });
    return 'all is well' + '\\nand so on'.repeat(40);`;
  const sprint = await createSprint({ board: null, files: { 'audit.js': script } });
  sprint.puppet.on(/./, (call) => call.print('Nothing found.\n'));
  await sprint.exits(0, 'workflow', 'audit.js');
  const page = await visit((await serve(sprint)).url);
  for (const file of ['b.js', 'c.js']) await node(page.locator('.group', { hasText: 'Scan' }), file, 'done').waitFor();
  expect(await clipped(page.locator('.node .title, .result'))).toEqual([]);
  await node(page.locator('.group', { hasText: 'Verify' }), 'verdict', 'done').waitFor();
  await page.getByRole('region', { name: 'Log' }).getByText('two files to read').waitFor();
  await page.getByRole('region', { name: 'Result' }).getByText('all is well').waitFor();

  await sprint.exits(0, 'ui', '--export', 'run.html');
  expect(sprint.read('run.html')).toContain('first file:…/x.js');
  expect(sprint.read('run.html')).not.toMatch(/in-prompt|all is well|two files to read/);
});
