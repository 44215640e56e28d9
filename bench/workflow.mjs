// The cost of a script's calls, with an agent that answers at once.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, writeFileSync } from 'node:fs';
import { loadavg } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CLI, linesOf, scratchRepository } from './project.mjs';

const SCRIPTS = {
  sequence: "const all = []; for (let i = 0; i < args; i++) all.push(await agent('item ' + i)); return all",
  queued: "return pipeline([...Array(args).keys()], (i) => agent('item ' + i))",
};

/** Loaded into the controller, which notes its own processor time and peak memory. */
const SAMPLER = `import { appendFileSync } from 'node:fs';
const sample = () => {
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  appendFileSync(process.env.HOME + '/samples', [Date.now(), (userCPUTime + systemCPUTime) / 1000, maxRSS] + '\\n');
};
setInterval(sample, 50).unref();
process.on('exit', sample);`;

const CASES = {
  sequence: [SCRIPTS.sequence, measureCost],
  queued: [SCRIPTS.queued, measureCost],
  resume: [SCRIPTS.queued, measureResume],
};

/** Calls in sequence, calls queued at once, and a resume after a kill at nine tenths of them. */
export async function measureWorkflow(calls = 1000) {
  const figures = { calls };
  for (const [name, [script, measure]] of Object.entries(CASES)) {
    const found = await inProject(script, (project) => measure(project, calls));
    figures[name] = { ...found, load: round(loadavg()[0]) };
  }
  return figures;
}

async function measureCost(project, calls) {
  await project.finish(calls, 'workflow', 'bench.js', '--args', String(calls));
  const events = project.events();
  const times = [events.find(({ type }) => type === 'task-added').at, ...endedCalls(events).map(({ at }) => at)];
  const samples = project.samples();
  const cpuAt = (time) => (samples.find(([at]) => at >= time) ?? samples.at(-1))[1];
  const tenth = Math.floor(calls / 10);
  const perCall = (clock) =>
    Array.from({ length: 10 }, (_, i) => round((clock(times[(i + 1) * tenth]) - clock(times[i * tenth])) / tenth));
  return { msPerCall: perCall((time) => time), controllerCpuMsPerCall: perCall(cpuAt), peakMb: project.peakMb() };
}

async function measureResume(project, calls) {
  const controller = project.start('workflow', 'bench.js', '--args', String(calls));
  const closed = once(controller, 'close');
  while (project.lines('prompts').length < calls * 0.9 && controller.exitCode === null) await sleep(20);
  controller.kill('SIGKILL');
  await closed;
  const finishedAtKill = endedCalls(project.events()).length;
  const resumedAt = Date.now();
  await project.finish(calls, 'resume');
  const next = project.events().find(({ type, at }) => type === 'attempt-started' && at > resumedAt);
  const repeated = project.lines('prompts').length - calls;
  return { finishedAtKill, repeated, msToNextCall: next.at - resumedAt, peakMb: project.peakMb() };
}

async function inProject(body, measure) {
  const agents = { instant: { command: ['sh', '-c', 'grep ^item | tee -a "$HOME/prompts"'] } };
  const {
    root: home,
    dir: cwd,
    env,
    remove,
  } = scratchRepository(() => ({
    '.storyloop/config.yaml': JSON.stringify({ agents, routes: [{ use: ['instant'] }] }),
    'bench.js': `export const meta = { name: 'bench' }\n${body}`,
  }));
  writeFileSync(join(home, 'sampler.mjs'), SAMPLER);

  const lines = (...path) => linesOf(join(home, ...path));
  const runs = 'project/.storyloop/runs';
  const project = {
    lines,
    events: () => lines(runs, readdirSync(join(home, runs)).sort().at(-1), 'journal.jsonl').map(JSON.parse),
    samples: () => lines('samples').map((line) => line.split(',').map(Number)),
    peakMb: () => round(Math.max(...project.samples().map(([, , kb]) => kb)) / 1024),
    start: (...args) =>
      spawn(process.execPath, ['--import', join(home, 'sampler.mjs'), CLI, ...args], { cwd, env, stdio: 'ignore' }),
    async finish(calls, ...args) {
      const [code] = await once(project.start(...args), 'close');
      const { result = [] } = JSON.parse(execFileSync(process.execPath, [CLI, 'status', '--json'], { cwd, env }));
      if (code !== 0 || result.filter((text, i) => text === `item ${i}`).length !== calls)
        throw new Error(`storyloop ${args[0]} exited with ${code}, or gave a wrong result.`);
    },
  };
  try {
    return await measure(project);
  } finally {
    remove();
  }
}

function endedCalls(events) {
  const ids = new Set(events.filter(({ step }) => step === 'call').map(({ id }) => id));
  return events.filter(({ type, id }) => type === 'attempt-ended' && ids.has(id));
}

function round(value) {
  return Math.round(value * 10) / 10;
}
