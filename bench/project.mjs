import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));
export const CLI = join(ROOT, 'dist/storyloop.js');
export const STORIES = '_bmad-output/implementation-artifacts';

/** Runs a program to its end. Times are in milliseconds, and `startedAt` is on the wall clock. */
export function timed(argv, options) {
  const [startedAt, start] = [Date.now(), performance.now()];
  const child = spawn(argv[0], argv.slice(1), { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  const done = Promise.all([
    once(child, 'exit').then(([code]) => [code, performance.now() - start]),
    text(child.stdout),
    text(child.stderr),
  ]);
  return Object.assign(
    done.then(([[code, ms], stdout, stderr]) => ({ code, ms, startedAt, stdout, stderr })),
    { child },
  );
}

export const linesOf = (file) => (existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : []);

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export function writeFiles(dir, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content);
  }
}

/** A scratch git repository, in an environment built from nothing. */
export function scratchRepository(files) {
  const root = mkdtempSync(join(tmpdir(), 'sl-bench-'));
  const [dir, data] = [join(root, 'project'), join(root, 'data')];
  const env = { PATH: process.env.PATH, HOME: root, TMUX_TMPDIR: root, LC_ALL: 'C.UTF-8' };
  const git = (...args) => execFileSync('git', args, { cwd: dir, env, encoding: 'utf8', maxBuffer: 1 << 26 }).trim();
  mkdirSync(data);
  writeFiles(dir, files(data));
  git('init', '-q', '--initial-branch=main');
  git('config', 'user.name', 'Bench');
  git('config', 'user.email', 'bench@example.com');
  git('add', '-A');
  git('-c', 'gc.auto=0', 'commit', '-qm', 'start');
  return { root, dir, data, env, git, remove: () => rmSync(root, { recursive: true, force: true, maxRetries: 5 }) };
}

/**
 * A sprint for the scripted agent. A story is `{ key, needs, seconds: { step: n }, status }`, and with no `needs` it
 * follows the one before. `scripts` holds shell code to add to a step.
 */
export function sprintProject(stories, { files = {}, scripts = {}, setup = undefined, verify = 'true' } = {}) {
  const epics = [...new Set(stories.map(({ key }) => key.split('-')[0]))];
  const entries = epics.flatMap((epic) => [
    `  epic-${epic}: backlog\n`,
    ...stories
      .filter(({ key }) => key.startsWith(`${epic}-`))
      .map(({ key, status = 'backlog' }) => `  ${key}: ${status}\n`),
  ]);
  const planned = stories.filter(({ needs }) => needs).map(({ key, needs }) => `  ${key}: [${needs.join(', ')}]\n`);
  const project = scratchRepository((data) => ({
    'src/.keep': '',
    [`${STORIES}/sprint-status.yaml`]: `development_status:\n${entries.join('')}`,
    ...(planned.length > 0 && { '.storyloop/plan.yaml': `needs:\n${planned.join('')}` }),
    '.storyloop/config.yaml': JSON.stringify({
      agents: { scripted: { command: ['bash', join(ROOT, 'bench/agent.sh'), data] } },
      routes: [{ use: ['scripted'] }],
      setup: setup && [setup],
      verify: [verify],
    }),
    ...files,
  }));
  for (const { key, seconds = {} } of stories) {
    for (const [step, amount] of Object.entries(seconds))
      writeFileSync(join(project.data, `${key}.${step}`), `${amount}\n`);
  }
  for (const [step, script] of Object.entries(scripts)) writeFileSync(join(project.data, `${step}.sh`), script);

  const start = (...args) => timed([process.execPath, CLI, ...args], { cwd: project.dir, env: project.env });
  const runs = join(project.dir, '.storyloop/runs');
  const journal = () =>
    join(
      runs,
      readdirSync(runs)
        .filter((id) => /^\d/.test(id))
        .sort((a, b) => Number.parseInt(a, 10) - Number.parseInt(b, 10))
        .at(-1),
      'journal.jsonl',
    );
  return {
    ...project,
    start,
    journal,
    /** A time from a command that failed would be a false figure. */
    async cli(args, expected = 0) {
      const result = await start(...args);
      if (result.code !== expected)
        throw new Error(`storyloop ${args.join(' ')} exited ${result.code}:\n${result.stdout}${result.stderr}`);
      return result;
    },
    events: () => linesOf(journal()).map((line) => JSON.parse(line)),
    /** When each agent ran, in epoch milliseconds. */
    agentRuns: () =>
      linesOf(join(project.data, 'log'))
        .map((line) => line.split(' '))
        .map(([story, step, from, to]) => ({ story, step, from: from * 1000, to: to * 1000 })),
  };
}

/** `count` stories in epics of ten. */
export function numbered(count, describe = () => ({})) {
  return Array.from({ length: count }, (_, at) => ({
    key: `${Math.floor(at / 10) + 1}-${(at % 10) + 1}-story`,
    ...describe(at),
  }));
}
