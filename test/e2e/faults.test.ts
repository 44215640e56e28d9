import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { listProcesses, withDescendants } from '../rig/processes.ts';
import { reject } from '../rig/puppet.ts';
import { BOARD, createSprint, until } from '../rig/sprint.ts';

// `npm run faults` is the long form. The seed fixes what is killed and after how long; where that hits is up to the machine.
const KILLS = Number(process.env.KILLS ?? 16);
const KILLS_PER_SPRINT = 16;
const NEEDS = {
  '1-1-a': [],
  '1-2-b': [],
  '1-3-c': [],
  '1-4-d': [],
  '1-5-e': ['1-1-a'],
  '1-6-f': ['1-2-b', '1-3-c'],
  '1-7-g': [],
  '1-8-h': ['1-5-e'],
};
const KEYS = Object.keys(NEEDS);
const tally = { controller: 0, agent: 0, reboot: 0 };
const total = () => tally.controller + tally.agent + tally.reboot;

function diceFor(round) {
  const [rolls] = fc.sample(fc.infiniteStream(fc.noBias(fc.nat(99_999))), {
    seed: fc.readConfigureGlobal().seed + round,
    numRuns: 1,
  });
  return (sides) => rolls.next().value % sides;
}

function signal(pids, name) {
  for (const pid of pids) {
    try {
      process.kill(pid, name);
    } catch (error) {
      if (error.code !== 'ESRCH') throw error;
    }
  }
}

/** Each returns whether there was anything to kill. */
const FAULTS = {
  controller: (_, controller) => controller.kill('SIGKILL'),
  agent({ puppet }) {
    const running = listProcesses().filter(
      ({ pid, command }) => command.includes('puppet-agent') && puppet.calls.some((call) => call.pid === pid),
    );
    signal(
      running.slice(0, 1).map(({ pid }) => pid),
      'SIGKILL',
    );
    return running.length > 0;
  },
  /** The controller with its git calls and tests, and the tmux server with all under it, at one instant. */
  async reboot(sprint, controller) {
    const server = Number((await sprint.tmux('display', '-p', '#{pid}')).stdout);
    if (controller.exitCode !== null) return false;
    const roots = [controller.pid, ...(server ? [server] : [])];
    signal(roots, 'SIGSTOP');
    signal(withDescendants(roots), 'SIGSTOP');
    signal(withDescendants(roots), 'SIGKILL');
    return true;
  },
};

async function startSprint(roll) {
  const sprint = await createSprint({
    board: {
      'epic-1': 'backlog',
      ...Object.fromEntries(KEYS.map((key) => [key, 'backlog'])),
      'epic-1-retrospective': 'optional',
    },
    needs: NEEDS,
    files: { 'list.txt': '', 'notes.txt': 'one\n' },
  });
  sprint.puppet.on(/./, async (call) => {
    let isGone = false;
    call.gone.then(() => (isGone = true));
    await sleep(roll(300));
    if (isGone) return;
    if (call.label === '1-2-b review' && call.attempt === 1) return reject(call);
    call.work();
    if (/[acd] dev/.test(call.label))
      call.edit('list.txt', (list) => (list.includes(call.story) ? list : `${list}${call.story}\n`));
  });
  sprint.write('notes.txt', 'edited\n');
  sprint.write('mine.txt', 'mine\n');
  sprint.write('staged.txt', 'staged\n');
  sprint.git('add', 'staged.txt');
  return sprint;
}

const hasRun = (sprint) =>
  sprint.exists('.storyloop/runs') &&
  readdirSync(join(sprint.dir, '.storyloop/runs')).some((id) => sprint.exists(`.storyloop/runs/${id}/journal.jsonl`));

async function runWithFaults(sprint, roll) {
  for (let kills = 0; ; ) {
    const controller = sprint.cli(hasRun(sprint) ? 'resume' : 'run');
    const ended = controller.then(() => true);
    while (kills < KILLS_PER_SPRINT && !(await Promise.race([ended, sleep(roll(1600), false)]))) {
      const kind = Object.keys(FAULTS)[roll(3)];
      if (!(await FAULTS[kind](sprint, controller))) continue;
      tally[kind]++;
      kills++;
    }
    const { exitCode, signal: killedBy, all } = await controller;
    if (exitCode === 0) return;
    if (killedBy) continue;
    // An agent that is killed three times in one step has used its attempts. Nothing else may need a person.
    const parked = (await sprint.status()).stories
      .concat((await sprint.status()).tasks)
      .filter(({ state }) => state === 'parked');
    expect([exitCode, parked.length > 0], all).toEqual([3, true]);
    for (const { key, step, reason } of parked) {
      const attempts = sprint
        .events()
        .filter((event) => event.type === 'attempt-started' && event.task === key && event.step === step);
      const crashes = sprint
        .events()
        .filter(({ id, outcome }) => outcome?.kind === 'crashed' && attempts.some((each) => each.id === id));
      expect(crashes.length, reason).toBeGreaterThan(0);
      await sprint.exits(0, 'retry', key);
    }
  }
}

function expectNothingPaidTwice(sprint) {
  const folders = sprint.puppet.calls.map(({ env }) => env.STORYLOOP_TMP);
  expect(new Set(folders).size).toBe(folders.length);
  const events = sprint.events();
  const outcomeOf = (id) => events.find((event) => event.type === 'attempt-ended' && event.id === id).outcome;
  const starts = events.filter(({ type }) => type === 'attempt-started');
  expect(folders.length).toBeLessThanOrEqual(starts.filter(({ agent }) => agent).length);
  for (const name of readdirSync(join(sprint.runDir(), 'attempts'))) {
    const file = join(sprint.runDir(), 'attempts', name, 'exit.json');
    const exit = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {};
    if (exit.code !== 0 || exit.endedBy || name.endsWith('triage')) continue;
    const { kind, reason } = outcomeOf(Number.parseInt(name, 10));
    if (!name.endsWith('1-2-b-review') || kind !== 'gate failed') expect(kind, `${name}: ${reason}`).toBe('passed');
  }
  for (const key of KEYS) {
    const passes = starts
      .filter(({ id, task }) => task === key && outcomeOf(id).kind === 'passed')
      .map(({ step }) => step);
    expect(passes.join(' ')).toMatch(/^create dev (fix )?review (resolve review )*land$/);
  }
}

async function expectNothingLeft(sprint) {
  const isOurs = ({ command }) => command.includes(sprint.root) || command.includes(sprint.socket());
  await until(() => expect(listProcesses().filter(isOurs)).toEqual([]));
  expect(
    readdirSync(join(sprint.dir, '.git'), { recursive: true }).filter((path) => /\.lock$|locked$/.test(path)),
  ).toEqual([]);
  expect(sprint.git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
  sprint.git('fsck', '--no-dangling');
}

test(`sprints survive ${KILLS} kills`, { timeout: 600_000 + KILLS * 10_000 }, async () => {
  let round = 0;
  for (; total() < KILLS; round++) {
    const sprint = await startSprint(diceFor(2 * round));

    await runWithFaults(sprint, diceFor(2 * round + 1));

    expect(sprint.subjects().sort()).toEqual([
      'docs(epic-1-retrospective): retrospective',
      ...KEYS.map((key) => `feat(${key}): ${key.at(-1)}`),
    ]);
    expect(sprint.git('ls-files', 'src').split('\n')).toEqual(KEYS.map((key) => `src/${key}.txt`));
    expect(sprint.read('list.txt').split('\n').sort()).toEqual(['', '1-1-a', '1-3-c', '1-4-d']);
    expect(sprint.read(BOARD).match(/: done/g)).toHaveLength(KEYS.length + 2);
    expect(sprint.git('status', '--porcelain')).toBe(' M notes.txt\nA  staged.txt\n?? mine.txt');
    expect(['notes.txt', 'mine.txt', 'staged.txt'].map(sprint.read)).toEqual(['edited\n', 'mine\n', 'staged\n']);
    expectNothingPaidTwice(sprint);
    await expectNothingLeft(sprint);
  }
  console.log(`Sprints: ${round}. Kills: ${JSON.stringify(tally)}`);
});
