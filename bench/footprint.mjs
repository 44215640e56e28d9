import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { numbered, sprintProject } from './project.mjs';

// Linux only, as it reads /proc: `ps` has neither peak memory nor CPU time in less than seconds.
const field = (pid, name) =>
  Number(new RegExp(`${name}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0) / 1024;

/** With that of its children that have ended, such as git. */
function cpuMs(pid) {
  const ticks = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 15);
  return ticks.reduce((total, each) => total + each * 10, 0);
}

function processes() {
  const listed = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,args='], { encoding: 'utf8' });
  return [...listed.matchAll(/^ *(\d+) +(\d+) (.*)/gm)].map(([, pid, parent, args]) => ({ pid, parent, args }));
}

/** Runs storyloop, and returns the most megabytes that the controller and any one runner had. */
export async function peaks(project, args) {
  const running = project.start(...args);
  const most = { controller: 0, runner: 0 };
  for (let ended = false; !ended; ended = await Promise.race([running, sleep(250, false)])) {
    const runners = processes().filter(({ args }) => /^\S*node .*runner\.js/.test(args));
    try {
      most.controller = Math.max(most.controller, field(running.child.pid, 'VmHWM'));
      for (const { pid } of runners) most.runner = Math.max(most.runner, field(pid, 'VmHWM'));
    } catch (error) {
      if (!['ENOENT', 'ESRCH'].includes(error.code)) throw error;
    }
  }
  const { code, stdout, stderr } = await running;
  if (code !== 0) throw new Error(`storyloop exited ${code}:\n${stdout}${stderr}`);
  return most;
}

export async function measureFootprint(report) {
  const waiting = sprintProject(numbered(4, () => ({ needs: [], seconds: { create: 45 } })));
  const running = waiting.start('run');
  await sleep(10_000);
  const before = cpuMs(running.child.pid);
  await sleep(30_000);
  report(
    'Controller and its git calls, while four agents work',
    `${((cpuMs(running.child.pid) - before) / 300).toFixed(2)}% of a core`,
    '',
  );
  await running;
  waiting.remove();

  const flood =
    'yes "a line of output that is about as long as those of a build or of a test run" | head -c 1000000000';
  const flooded = sprintProject(numbered(1), { scripts: { dev: flood } });
  const loud = await peaks(flooded, ['run']).finally(flooded.remove);
  report('Controller, through an agent that prints 1 GB', `${loud.controller.toFixed(0)} MB`, '250 MB');

  report('Runner of an agent that prints 1 GB', `${loud.runner.toFixed(0)} MB`, '');
}
