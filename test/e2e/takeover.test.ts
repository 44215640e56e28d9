import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { personRuns, processes } from '../rig/person.ts';
import { readyForDev, realSprint, WORK } from '../rig/real-sprint.ts';
import { createSprint, until } from '../rig/sprint.ts';

const NO_REVIEW = ['--skip', 'review'];
const puppetSprint = () => createSprint({ ...readyForDev('1-1-a'), env: { SHELL: '/bin/sh' } });

async function inShell(sprint) {
  const person = await personRuns(sprint, 'takeover', '1.1');
  await person.see('1-1-a is yours, at dev: a shell in');
  const run = async (command) => {
    await person.press('-l', command);
    await person.press('Enter');
  };
  await run('echo "ready for $STORYLOOP_STEP"');
  await person.see('ready for dev');
  return { ...person, run };
}

test.each(['claude', 'codex'])(
  'a person goes on in the session of the real %s, contained, and the gate is judged',
  async (agent) => {
    const sprint = await realSprint();
    sprint.answerDialogs();
    sprint.script('1-1-a dev', { shell: 'echo earlier-work' }, { hang: true });
    const run = sprint.exits(0, 'run', '--agent', agent);
    await until(() => expect(sprint.requests()).toHaveLength(2));

    const person = await personRuns(sprint, 'takeover', '1.1');
    await person.see(agent === 'claude' ? 'accept edits' : 'earlier-work');
    const stray = join(sprint.dir, 'stray');
    sprint.script(
      '1-1-a dev',
      { shell: `touch ${stray}; ${WORK.dev} && git add -A && echo "staged $((6 * 7))"` },
      { text: 'later-answer' },
    );
    await person.submit('finish it now', () => sprint.requests().length > 2);
    await person.see('later-answer');
    await person.submit('/exit', async () => (await person.screen()).includes('handed back'));
    await person.see('The gate of dev holds.');
    await person.see('exited 0');
    await run;

    expect(sprint.requests('1-1-a dev').at(-1).text).toMatch(/earlier-work.*finish it now.*staged 42/);
    expect(sprint.history('dev')).toEqual([`${agent} 1 interrupted`, 'person 1 passed']);
    expect(sprint.history('review')).toEqual([`${agent} 1 passed`]);
    expect(existsSync(stray)).toBe(false);
  },
);

test('a parked story is taken over with the controller down, and the run goes on in that terminal', async () => {
  const sprint = await puppetSprint();
  sprint.puppet.on('dev', (call) => {
    call.write('begun.txt', 'by the agent\n');
    call.block('Which colour?');
  });
  await sprint.exits(3, 'run');

  const person = await inShell(sprint);
  expect(await sprint.story('1-1-a')).toMatchObject({ reason: expect.stringContaining('taken it over') });
  // A shell drops a line that it reads together with the interrupt, so each waits for a prompt of its own.
  await until(async () => expect(await person.screen()).toMatch(/ready for dev\n.+/));
  await person.press('C-c');
  await until(async () => expect(await person.screen()).toMatch(/ready for dev\n.+\n+.+/));
  await person.run(`${WORK.dev}; exit`);
  await person.see('exited 0');

  expect(sprint.puppet.labels()).toEqual(['1-1-a dev', '1-1-a review']);
  expect([sprint.read('begun.txt'), sprint.read('1-1-a.txt')]).toEqual(['by the agent\n', 'code\n']);
  expect(sprint.subjects()).toEqual(['feat(1-1-a): a']);
});

test("an agent that outlived its controller is stopped first, and gets the evidence if the person's work fails", async () => {
  const sprint = await puppetSprint();
  const held = sprint.puppet.hold('dev');
  const controller = sprint.cli('run', ...NO_REVIEW);
  const call = await held;
  controller.kill('SIGKILL');
  await controller;

  const person = await inShell(sprint);
  await call.gone;
  await person.run('touch mine.txt; exit');
  await person.see('The gate of dev does not hold');
  await until(async () => expect((await sprint.status()).state).toBe('done'));

  expect(sprint.puppet.calls[1].prompt).toContain('<evidence>');
  expect(sprint.exists('mine.txt')).toBe(true);
});

test.each([
  ['is killed', async (person) => process.kill(await person.commandPid(), 'SIGKILL')],
  ['loses its terminal', (person) => person.closeTerminal()],
])('if the command %s, the session ends and then the story goes on', async (_, end) => {
  const sprint = await puppetSprint();
  const held = sprint.puppet.hold('dev');
  const run = sprint.exits(0, 'run', ...NO_REVIEW);
  await held;
  const person = await inShell(sprint);
  await person.run('touch mine.txt; echo "shell $$ in $STORYLOOP_TMP."');
  const [, pid, tmp] = await until(async () => [.../shell (\d+) in (\S+)\./.exec(await person.screen())]);
  sprint.puppet.on('dev', async (call) => {
    expect((await processes()).map((each) => each.pid)).not.toContain(Number(pid));
    call.work();
  });

  await end(person);
  await run;

  expect([sprint.exists('mine.txt'), existsSync(tmp)]).toEqual([true, false]);
});

test('while a person is there, neither a second person nor an agent comes in', async () => {
  const sprint = await puppetSprint();
  const held = sprint.puppet.hold('dev');
  const run = sprint.exits(0, 'run', ...NO_REVIEW);
  await held;
  const person = await inShell(sprint);
  sprint.puppet.on('dev', (call) => {
    expect(call.exists('last-word.txt')).toBe(true);
    call.work();
  });

  await sprint.cli('retry', '1.1');
  const second = await personRuns(sprint, 'takeover', '1.1');
  await second.see('taken over in another terminal');
  await second.see('exited 2');
  await person.run('touch last-word.txt; exit');
  await run;
});

test('it is refused with no terminal, and for a story that has not started or has landed', async () => {
  const sprint = await createSprint({ ...readyForDev('1-1-a', '1-2-b', '1-3-c'), needs: undefined });
  sprint.puppet.on('1-2-b dev', (call) => call.block('Which colour?'));
  await sprint.exits(3, 'run', ...NO_REVIEW);
  const before = sprint.events();

  const refusalOf = async (story) => (await sprint.exits(2, 'takeover', story)).stderr;
  expect(await refusalOf('1.1')).toContain('has landed');
  expect(await refusalOf('1.2')).toContain('needs a terminal');
  expect(await refusalOf('1.3')).toContain('has not started');
  expect(sprint.events()).toEqual(before);
});
