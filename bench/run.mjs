import { writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { drawChart } from './chart.mjs';
import { bareNodeStart, measureCommands } from './commands.mjs';
import { measureFootprint } from './footprint.mjs';
import { measureProject } from './large.mjs';
import { middleSprints } from './middle.mjs';
import { measurePage } from './page.mjs';
import { drawSprints, sum } from './profile.mjs';
import { ROOT } from './project.mjs';
import { measureRalphy } from './ralphy.mjs';
import { simulateSprint } from './simulator.mjs';
import { sprintLine, sprintTable } from './sprint-table.mjs';
import { measureSprints } from './sprints.mjs';
import { measureWorkflow } from './workflow.mjs';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rows: { type: 'string' },
    graph: { type: 'string' },
    jobs: { type: 'string' },
    seeds: { type: 'string' },
    within: { type: 'string', default: '30' },
  },
});

/** For storyloop's own work, which the simulator leaves out. */
const ALLOWANCE = 1.2;

const chosenSprints = (seeds) =>
  drawSprints({
    rows: values.rows?.split(','),
    graph: values.graph,
    jobs: values.jobs?.split(',').map(Number),
    seeds: Array.from({ length: Number(values.seeds ?? seeds) }, (_, at) => at + 1),
  });

function processorTimes() {
  const times = cpus().map((cpu) => cpu.times);
  return { idle: sum(times.map(({ idle }) => idle)), all: sum(times.flatMap(Object.values)) };
}

const row = (...cells) => console.log(`| ${cells.join(' | ')} |`);
function header(...cells) {
  row(...cells);
  row(...cells.map(() => '---'));
}

const PARTS = {
  async commands() {
    header('Work', 'Node starts', 'Ceiling');
    await measureCommands((work, cost, aim = '') => row(work, cost.toFixed(1), aim));
    console.log(`\nOne bare Node start: ${(await bareNodeStart()).toFixed(0)} ms`);
  },
  async ralphy() {
    const { ralphy, ...ours } = await measureRalphy();
    header('Tool', 'Seconds', 'Times as fast as ralphy');
    row('ralphy', ralphy.toFixed(1), '');
    for (const [status, seconds] of Object.entries(ours))
      row(`storyloop, from ${status}`, seconds.toFixed(1), (ralphy / seconds).toFixed(2));
  },
  async footprint() {
    header('What', 'Measured', 'Ceiling');
    await measureFootprint(row);
  },
  async large() {
    const small = await measureProject({ stories: 10, files: 100 });
    const large = await measureProject({ stories: 500, files: 20_000 });
    header('Node starts', '10 stories, 100 files', '500 stories, 20,000 files');
    for (const [name, cost] of small.nodeStarts) row(name, cost.toFixed(0), large.nodeStarts.get(name).toFixed(0));
    const { controller, runner } = large.megabytes;
    console.log(
      `\nThrough 500 stories the controller had ${controller.toFixed(0)} MB, and a runner ${runner.toFixed(0)} MB.`,
    );
  },
  page: async () => console.log(await measurePage()),
  workflow: async () => console.log(JSON.stringify(await measureWorkflow())),
  async simulated() {
    const results = [];
    for (const sprint of chosenSprints(10)) results.push(await simulateSprint(sprint));
    console.log(sprintTable(results));
  },
  async sprints() {
    const sprints = await middleSprints(chosenSprints(1));
    const longest = Math.max(...sprints.map(({ simulated }) => simulated.wall));
    const minute = (60 * Number(values.within)) / (ALLOWANCE * longest);
    console.log(`${sprints.length} sprints at once. An agent's minute lasts ${minute.toFixed(2)} s.\n`);
    const before = processorTimes();
    const results = await measureSprints(sprints, {
      minute,
      onResult: (result) => console.log(sprintLine(result)),
    });
    const after = processorTimes();
    const busy = 1 - (after.idle - before.idle) / (after.all - before.all);
    console.log(`\nThe processor was ${Math.round(100 * busy)}% busy. The busier it is, the lower the figures.`);
    console.log(`\nMeasured:\n\n${sprintTable(results)}`);
    console.log(`\nThe same sprints, simulated:\n\n${sprintTable(results.map(({ simulated }) => simulated))}`);
    if (['rows', 'graph', 'jobs', 'seeds'].every((option) => values[option] === undefined))
      writeFileSync(join(ROOT, 'docs/images/speed-up.svg'), drawChart(results, 'measured with scripted agents'));
  },
};

const unknown = positionals.find((name) => !PARTS[name]);
if (unknown) throw new Error(`There is no part "${unknown}". The parts are ${Object.keys(PARTS).join(', ')}.`);
console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0].model}`);
for (const name of positionals.length > 0 ? positionals : Object.keys(PARTS)) {
  console.log(`\n## ${name}\n`);
  await PARTS[name]();
}
