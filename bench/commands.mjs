import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { encodeLine } from './internals.mjs';
import { median, numbered, sprintProject, timed } from './project.mjs';

const REPEATS = 11;

async function sample(measure, times) {
  const values = [];
  for (let time = 0; time < times; time++) values.push(await measure());
  return median(values);
}

export const bareNodeStart = (times = 21) =>
  sample(async () => (await timed([process.execPath, '-e', '0'], { env: {} })).ms, times);

/** The machine's speed drifts from second to second, so the unit is measured just before and after the work. */
async function inNodeStarts(measure, unitSamples) {
  const [before, ms, after] = [await bareNodeStart(unitSamples), await measure(), await bareNodeStart(unitSamples)];
  return ms / median([before, after]);
}

export const repeat = (measure, times = REPEATS) => sample(() => inNodeStarts(measure, 3), times);

const timeOf = (project, args, code) => repeat(async () => (await project.cli(args, code)).ms);

/** Calls `report(work, cost, aim)` for each command, both in bare Node starts. */
export async function measureCommands(report) {
  for (const [measure, project] of [
    [smallRun, () => sprintProject(numbered(17, () => ({ seconds: { create: 0.3, dev: 0.3, review: 0.3 } })))],
    [(made) => planning(made, 250, 10), () => planned(250)],
    [(made) => planning(made, 2500, 25), () => planned(2500)],
    [longJournal, () => sprintProject(numbered(500))],
    [
      bigRepository,
      () =>
        sprintProject(
          numbered(8, () => ({ seconds: { create: 1 } })),
          { files: manyFiles(20_000), scripts: { dev: TWELVE_FILES } },
        ),
    ],
  ]) {
    const made = project();
    try {
      for await (const row of measure(made)) report(...row);
    } finally {
      made.remove();
    }
  }
}

async function* smallRun(project) {
  yield ['--help', await timeOf(project, ['--help']), 5];
  yield ['doctor', await timeOf(project, ['doctor'])];
  // With one job no two agents overlap, so each gap lies between the end of one and the start of the next.
  const perMs = await inNodeStarts(() => project.cli(['run', 'epic-1', '--jobs', '1']).then(() => 1));
  const runs = project.agentRuns();
  const gaps = (step) => runs.flatMap((run, at) => (run.step === step && at > 0 ? run.from - runs[at - 1].to : []));
  yield ["One agent's exit to the next one's start, with gate and verify", median(gaps('review')) * perMs, 12];
  yield ['The same from one story to the next, with the landing', median(gaps('create')) * perMs];
  yield ['status, 10 stories', await timeOf(project, ['status']), 5];
  for (const args of [['logs', '1.1'], ['report'], ['ui', '--export', join(project.root, 'page.html')]]) {
    yield [`${args.slice(0, 2).join(' ')}, 10 stories`, await timeOf(project, args)];
  }
  const untilFirstAgent = async (args) => {
    const before = project.agentRuns().length;
    const { startedAt } = await project.cli(args);
    if (args.includes('--detach')) await project.cli(['wait']);
    return project.agentRuns()[before].from - startedAt;
  };
  yield ["run to the first agent's start", await repeat(() => untilFirstAgent(['run', 'next']), 4)];
  yield [
    "run --detach to the first agent's start",
    await repeat(() => untilFirstAgent(['run', 'next', '--detach']), 3),
  ];
}

/** With epics text of a real story's length, in which every third story declares its needs. */
function planned(count) {
  const stories = numbered(count, (at) => ({ status: at < count / 5 ? 'done' : 'backlog' }));
  const criteria =
    '**Given** a basket with two kites\n**When** the buyer removes one\n**Then** the total is worked out again\n\n'.repeat(
      6,
    );
  const sections = stories.map(({ key }, at) => {
    const [epic, number] = key.split('-');
    const needs = at % 3 === 2 && number > 1 ? `**Prerequisites:** Story ${epic}.${number - 1}\n\n` : '';
    return `${number === '1' ? `## Epic ${epic}: Kites\n\n` : ''}### Story ${epic}.${number}: Story\n\n${criteria}${needs}`;
  });
  return sprintProject(stories, { files: { '_bmad-output/planning-artifacts/epics.md': sections.join('') } });
}

async function* planning(project, count, reach) {
  yield [`plan all, ${count} stories`, await timeOf(project, ['plan', 'all']), reach];
}

async function* longJournal(project) {
  await project.cli(['run', 'all', '--budget', '1s'], 3);
  const events = project.events();
  const keys = events[0].plan.tasks.map(({ key }) => key).slice(10);
  const { at, elapsed } = events.at(-1);
  const lines = [];
  const add = (event) => lines.push(encodeLine({ seq: events.length + lines.length + 1, at, elapsed, ...event }));
  for (
    let id = events.filter(({ type }) => type === 'attempt-started').length + 1;
    events.length + lines.length < 100_000;
    id++
  ) {
    add({
      type: 'attempt-started',
      id,
      task: keys[id % keys.length],
      step: 'create',
      number: 1,
      agent: { name: 'scripted' },
      fresh: true,
    });
    const session = { id: '8c9cd1e0-d3e1-4c24-93b7-8143fcb0a4db', totals: { usd: 0.25, tokens: 91_000 } };
    add({
      type: 'attempt-ended',
      id,
      outcome: { kind: 'interrupted', reason: 'Its pane was closed.' },
      ms: 1000,
      usage: session.totals,
      session,
    });
  }
  appendFileSync(project.journal(), lines.join(''));
  yield ['status, 100,000 events', await timeOf(project, ['status'])];

  const resume = async () => {
    const before = project.agentRuns().length;
    const { startedAt } = await project.cli(
      ['resume', '--budget', `${Math.ceil(project.events().at(-1).elapsed / 1000) + 2}s`],
      3,
    );
    return project.agentRuns()[before].from - startedAt;
  };
  yield ["resume to the first agent's start, 100,000 events", await repeat(resume, 3)];
}

const TWELVE_FILES = 'for n in 1 2 3 4 5 6 7 8 9 10 11; do echo "$story" >>"lib/$n/$n.txt"; done';

export function manyFiles(count) {
  return Object.fromEntries(
    Array.from({ length: count }, (_, at) => [`lib/${at % 400}/${at}.txt`, `file ${at}\n`.repeat(20)]),
  );
}

async function* bigRepository(project) {
  const perMs = await inNodeStarts(() => project.cli(['run']).then(() => 1));
  const events = project.events();
  const deliveredAt = (task) => events.find(({ type, tasks }) => type === 'delivered' && tasks.includes(task)).at;
  const landings = events.filter(({ type, step }) => type === 'attempt-started' && step === 'land');
  yield ['Landing and delivery, 20,000 files', median(landings.map(({ task, at }) => deliveredAt(task) - at)) * perMs];
}
