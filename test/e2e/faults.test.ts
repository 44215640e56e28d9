import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import pLimit from 'p-limit';
import { expect, test } from 'vitest';
import { listRuns } from '../../src/journal/paths.ts';
import { meddler } from '../rig/meddler.ts';
import { listProcesses, withDescendants } from '../rig/processes.ts';
import { reject } from '../rig/puppet.ts';
import { BOARD, createSprint, until } from '../rig/sprint.ts';

// `npm run faults` is the long form. The seed fixes what is killed, what the user does, and how far into the sprint;
// what exactly that hits is up to the machine.
const KILLS = Number(process.env.KILLS ?? 16);
const KILLS_PER_SPRINT = Math.min(KILLS, 125);
const ACTS_PER_SPRINT = KILLS > 16 ? 20 : 8;
/** Create, dev, review and land, for each story. */
const PASSES = 32;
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
const allNeedsOf = (key) => NEEDS[key].flatMap((need) => [need, ...allNeedsOf(need)]);
const tally = { controller: 0, agent: 0, reboot: 0 };
const acts = { clean: 0, stash: 0, reset: 0, block: 0, hangUp: 0 };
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
  /** The next agent to start dies in the middle of its work. */
  agent: (sprint) => ++sprint.doomedAgents,
  /** The controller with its git calls and tests, and the tmux server with all under it, at one instant. */
  async reboot(sprint, controller) {
    const server = Number((await sprint.tmux('display', '-p', '#{pid}')).stdout);
    if (controller.exitCode !== null) return false;
    const roots = [controller.pid, ...(server ? [server] : [])];
    signal(roots, 'SIGSTOP');
    // A process that is stopped just as its parent exits is no longer under the roots, so this list is kept.
    const stopped = withDescendants(roots);
    signal(stopped, 'SIGSTOP');
    signal(withDescendants(stopped), 'SIGKILL');
    return true;
  },
};

/** A conflict may show the line of a story that the user has reset away. The prompt names those, and they stay out. */
function tidyList(call) {
  const removed = [...call.prompt.matchAll(/undone commit \w+ \((\S+)\)/g)].map(([, key]) => `${key}\n`);
  const inHead = call.sh('git show HEAD:list.txt');
  const belongs = (line) => !removed.includes(line) || inHead.includes(line) || line === `${call.story}\n`;
  call.edit('list.txt', (list) => [...new Set(list.split(/(?<=\n)/))].filter(belongs).join(''));
}

async function startSprint(roll) {
  const sprint = await createSprint({
    board: {
      'epic-1': 'backlog',
      ...Object.fromEntries(KEYS.map((key) => [key, 'backlog'])),
      'epic-1-retrospective': 'optional',
    },
    needs: NEEDS,
    defaults: true,
    files: { 'list.txt': '', 'notes.txt': 'one\n' },
  });
  sprint.faults = scheduleFaults(roll);
  sprint.doomedAgents = 0;
  sprint.puppet.on(/./, async (call) => {
    let isGone = false;
    call.gone.then(() => (isGone = true));
    if (call.step === 'dev') call.write(`src/${call.story}.txt`, 'half');
    await sleep(roll(300));
    // The sprint outlasts its faults.
    while (call.step === 'retro' && sprint.faults.length > 0 && !isGone) await sleep(50);
    if (isGone) return;
    if (sprint.doomedAgents > 0) {
      sprint.doomedAgents--;
      tally.agent++;
      signal([call.pid], 'SIGKILL');
      return call.gone;
    }
    if (call.label === '1-2-b review' && call.attempt === 1) return reject(call);
    call.work();
    if (call.step === 'resolve') tidyList(call);
    if (/[acd] dev/.test(call.label))
      call.edit('list.txt', (list) => (list.includes(call.story) ? list : `${list}${call.story}\n`));
  });
  // The links in .storyloop/runs come and go as the user cleans and stashes.
  sprint.runDir = () => listRuns(sprint.dir).at(-1).dir;
  return sprint;
}

/** Faults go by the sprint's progress and not by the clock, so that they cover all of it on any machine. */
function scheduleFaults(roll) {
  const kills = Array.from({ length: KILLS_PER_SPRINT }, () => Object.keys(FAULTS)[roll(3)]);
  return [...kills, ...Array(ACTS_PER_SPRINT).fill('user')]
    .map((kind) => ({ kind, afterPasses: roll(PASSES + 1) }))
    .sort((a, b) => a.afterPasses - b.afterPasses);
}

function countPasses(sprint) {
  return listRuns(sprint.dir).length > 0
    ? sprint.events().filter(({ outcome }) => outcome?.kind === 'passed').length
    : 0;
}

async function runWithFaults(sprint, user, roll) {
  const { faults } = sprint;
  for (;;) {
    const controller = sprint.cli(listRuns(sprint.dir).length > 0 ? 'resume' : 'run');
    const ended = controller.then(() => true);
    const endsWithin = (ms) => Promise.race([ended, sleep(ms, false)]);
    let [wasReset, hasMeddled] = [false, false];
    while (faults.length > 0 && !(await endsWithin(50))) {
      const [{ kind, afterPasses }] = faults;
      if (countPasses(sprint) < afterPasses) continue;
      if (await endsWithin(roll(kind === 'agent' || kind === 'user' ? 100 : 1200))) break;
      if (kind === 'user') {
        const act = user.act(controller);
        if (!act) continue;
        acts[act]++;
        hasMeddled = true;
        wasReset ||= act === 'reset';
      } else if (!(await FAULTS[kind](sprint, controller))) continue;
      faults.shift();
      if (kind === 'user' || kind === 'agent') continue;
      tally[kind]++;
      await ended;
    }
    const { exitCode, signal: killedBy, all } = await controller;
    if (killedBy === 'SIGKILL') continue;
    expect([0, 3], all).toContain(exitCode);
    const wasBlocked = user.tidyUp();
    // A reset may have come after the controller's last look, and the next one sees it.
    if (wasReset) continue;
    const status = await sprint.status();
    expectSummaryToAgreeWithGit(sprint, status);
    if (exitCode === 0) return;
    const freed = await freeParked(sprint, status);
    // Agents that are killed one after another look like an account that has failed.
    const isPaused = all.includes('fails in the same way for several stories');
    expect(freed || wasBlocked || hasMeddled || isPaused, all).toBe(true);
  }
}

function expectSummaryToAgreeWithGit(sprint, { stories }) {
  const delivered = stories.filter((story) => story.state === 'done' && story.delivered);
  const onBranch = sprint.git('log', '--format=%H %s', 'main').split('\n');
  expect(onBranch.filter((line) => line.includes(' feat(')).sort()).toEqual(
    delivered.map(({ commit, key }) => `${commit} feat(${key}): ${key.at(-1)}`).sort(),
  );
  for (const { key } of delivered)
    expect(delivered.map((story) => story.key)).toEqual(expect.arrayContaining(NEEDS[key]));
}

/** Only what the user has blocked or reset away may need them, and an agent that was killed three times in one step. */
async function freeParked(sprint, { stories, tasks }) {
  const parked = [...stories, ...tasks].filter(({ state }) => state === 'parked');
  for (const { key, step, reason } of parked.filter((task) => !task.reason.includes('"blocked"'))) {
    const events = sprint.events();
    const attempts = events.filter(
      (event) => event.type === 'attempt-started' && event.task === key && event.step === step,
    );
    const hasCrashed = events.some(
      ({ id, outcome }) => outcome?.kind === 'crashed' && attempts.some((each) => each.id === id),
    );
    expect(hasCrashed || reason.includes('is no longer on main'), reason).toBe(true);
    await sprint.exits(0, 'retry', key);
  }
  return parked.length > 0;
}

function expectNothingPaidTwice(sprint) {
  const folders = sprint.puppet.calls.map(({ env }) => env.STORYLOOP_TMP);
  expect(new Set(folders).size).toBe(folders.length);
  const events = sprint.events();
  const outcomeOf = (id) => events.find((event) => event.type === 'attempt-ended' && event.id === id).outcome;
  const starts = events.filter(({ type }) => type === 'attempt-started');
  const timesRebuilt = (keys) =>
    events.filter(({ type, task }) => type === 'work-discarded' && keys.includes(task)).length;
  expect(folders.length).toBeLessThanOrEqual(starts.filter(({ agent }) => agent).length);
  for (const name of readdirSync(join(sprint.runDir(), 'attempts'))) {
    const file = join(sprint.runDir(), 'attempts', name, 'exit.json');
    const exit = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {};
    if (exit.code !== 0 || exit.endedBy || name.endsWith('triage')) continue;
    const { kind, reason, unjudged } = outcomeOf(Number.parseInt(name, 10));
    // A story that was blocked during its checks has only those run again.
    if (unjudged) continue;
    if (!name.endsWith('1-2-b-review') || kind !== 'gate failed') expect(kind, `${name}: ${reason}`).toBe('passed');
  }
  for (const key of KEYS) {
    const history = starts.filter(({ task }) => task === key).map(({ id, step }) => `${step}: ${outcomeOf(id).kind}`);
    const count = (line) => history.filter((each) => each === line).length;

    expect(count('fix: passed')).toBeLessThanOrEqual(count('review: gate failed'));
    const passes = history.flatMap((line) => /^(?!fix)(.*): passed/.exec(line)?.[1] ?? []);
    // A story is built once, and once more each time that the user asked for that after a reset.
    const builds = 1 + timesRebuilt([key]);
    // Each time, the stories that stand on it repeat the last step that they wrote in, and their review, even if they
    // had landed and were held back.
    const redone = timesRebuilt(allNeedsOf(key));
    const build =
      redone > 0
        ? 'create (create )*(dev (resolve |review |land )*)+review land ((resolve |review )*land )*'
        : 'create dev (resolve )*review (((resolve )+review )*land )+';
    const told = `${key}\n${history.join('\n')}`;
    expect(`${passes.join(' ')} `, told).toMatch(new RegExp(`^(${build}){${builds}}$`));
    expect(count('create: passed') + count('dev: passed'), told).toBeLessThanOrEqual(2 * builds + redone);
    expect(count('review: passed'), told).toBeLessThanOrEqual(builds + count('resolve: passed') + redone);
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

/** Returns how many of its stories were built ahead. */
async function survive(round) {
  const sprint = await startSprint(diceFor(2 * round));

  const roll = diceFor(2 * round + 1);
  const user = meddler(sprint, KEYS, roll);
  await runWithFaults(sprint, user, roll);

  expect(sprint.subjects().sort()).toEqual([
    'docs(epic-1-retrospective): retrospective',
    ...KEYS.map((key) => `feat(${key}): ${key.at(-1)}`),
  ]);
  expect(sprint.git('ls-files', 'src').split('\n')).toEqual(KEYS.map((key) => `src/${key}.txt`));
  expect(KEYS.map((key) => sprint.read(`src/${key}.txt`).trim())).toEqual(KEYS);
  const history = sprint.git('log', '-p', '--format=%s', 'list.txt');
  expect(sprint.read('list.txt').split('\n').sort(), history).toEqual(['', '1-1-a', '1-3-c', '1-4-d']);
  expect(sprint.read(BOARD).match(/: done/g)).toHaveLength(KEYS.length + 2);
  user.expectNothingLost();
  expectNothingPaidTwice(sprint);
  await expectNothingLeft(sprint);
  const bases = sprint.events().filter(({ type, base }) => type === 'base-moved' && base.on.length > 0);
  return new Set(bases.map(({ task }) => task)).size;
}

test(`sprints survive ${KILLS} kills, and a user who works on`, { timeout: 600_000 + KILLS * 10_000 }, async () => {
  const rounds = [...Array(Math.ceil(KILLS / KILLS_PER_SPRINT)).keys()];

  const limit = pLimit(availableParallelism());
  const builtAhead = await Promise.all(rounds.map((round) => limit(survive, round)));

  console.log(`Built ahead: ${builtAhead}. Kills: ${JSON.stringify(tally)}. The user: ${JSON.stringify(acts)}`);
  expect(total()).toBeGreaterThanOrEqual(KILLS);
  expect(Math.max(...builtAhead)).toBeGreaterThan(0);
});
