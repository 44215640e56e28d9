import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, vi } from 'vitest';
import { stringify } from 'yaml';
import { socketFor } from '../../src/tmux/server.ts';
import { PUPPET_AGENT, startPuppet } from './puppet.ts';
import { removeFolder } from './remove.ts';

export const ARTIFACTS = '_bmad-output/implementation-artifacts';
export const BOARD = `${ARTIFACTS}/sprint-status.yaml`;
const IN_TURN = { infer: false, ahead: false, verify_beside: false };
export const cliPath = () => join(process.env.STORYLOOP_TEST_DIST, 'storyloop.js');

export function boardText(entries) {
  const lines = Object.entries(entries).map(([key, status]) => `  ${key}: ${status}\n`);
  return `# The sprint\nproject: kites\ndevelopment_status:\n${lines.join('')}`;
}

/** Waits for something that no call of the puppet announces. */
export const until = (check) => vi.waitFor(check, { timeout: 60_000, interval: 25 });

/**
 * A real git project with a board, whose agents are the puppets `puppet` and `understudy`. Its tests fail while a
 * file named `broken` exists. `needs` is written to the plan file. `subfolder` makes it part of a monorepo.
 * `env` is added to an environment built from nothing, and `wrap` may put a command in front of storyloop's.
 * Most tests steer one step after another, so only with `defaults` are needs inferred, stories built ahead, and the
 * checks run beside the review.
 */
export async function createSprint({
  board = { 'epic-1': 'backlog', '1-1-a': 'backlog' },
  needs = undefined,
  config = {},
  files = {},
  subfolder = '',
  folder = 'project',
  env: extraEnv = {},
  wrap = (argv) => argv,
  commit = true,
  defaults = false,
} = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'sl-')));
  const top = join(root, folder);
  const dir = join(top, subfolder);
  const address = join(root, 'puppet');
  const puppet = await startPuppet(address);
  const env = {
    PATH: process.env.PATH,
    HOME: join(root, 'home'),
    LANG: 'C.UTF-8',
    TZ: 'UTC',
    TMUX_TMPDIR: root,
    ...extraEnv,
  };
  const children = [];
  const git = (...args) => execFileSync('git', args, { cwd: dir, env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();

  const sprint = {
    root,
    top,
    dir,
    env,
    puppet,
    socket: () => socketFor(join(top, '.git')),
    git,
    read: (path) => readFileSync(join(dir, path), 'utf8'),
    exists: (path) => existsSync(join(dir, path)),
    write(path, content, options) {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      writeFileSync(join(dir, path), content, options);
    },
    edit: (path, change) => sprint.write(path, change(sprint.read(path))),
    commit(message = 'by the user') {
      git('add', '-A');
      git('commit', '-qm', message);
    },
    /** Runs storyloop. What it returns can be awaited for the result, or killed. */
    cli(...args) {
      const [program, ...rest] = wrap([process.execPath, cliPath(), ...args]);
      const child = execa(program, rest, {
        cwd: dir,
        env,
        extendEnv: false,
        reject: false,
        all: true,
        stdin: 'ignore',
      });
      children.push(child);
      return child;
    },
    /** Runs storyloop, and fails with its output unless it exits with this code. */
    async exits(code, ...args) {
      const result = await sprint.cli(...args);
      expect(result.exitCode, result.all).toBe(code);
      return result;
    },
    status: async () => JSON.parse((await sprint.exits(0, 'status', '--json')).stdout),
    story: async (key) => (await sprint.status()).stories.find((story) => story.key === key),
    /** The subjects of the commits after the first, oldest first. */
    subjects: (branch = 'HEAD') => git('log', '--reverse', '--format=%s', branch).split('\n').slice(1),
    runDir: () =>
      join(
        dir,
        '.storyloop/runs',
        readdirSync(join(dir, '.storyloop/runs'))
          .filter((id) => /^\d/.test(id))
          .sort()
          .at(-1),
      ),
    events: () =>
      readFileSync(join(sprint.runDir(), 'journal.jsonl'), 'utf8')
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line)),
    /** Waits for an event in the journal. */
    until: (matches) => until(() => expect(sprint.events().some(matches)).toBe(true)),
    tmux: (...args) => execa('tmux', ['-L', sprint.socket(), ...args], { env, extendEnv: false, reject: false }),
  };

  onTestFinished(async () => {
    for (const child of children) child.kill('SIGKILL');
    await sprint.tmux('kill-server');
    puppet.close();
    await removeFolder(root);
    expect(puppet.errors).toEqual([]);
  });

  const agent = (name) => ({ command: [process.execPath, PUPPET_AGENT, address, name] });
  const agents = { puppet: agent('puppet'), understudy: agent('understudy'), ...config.agents };
  for (const path of [dir, env.HOME]) mkdirSync(path, { recursive: true });
  sprint.write(
    '.storyloop/config.yaml',
    stringify({
      routes: [{ use: ['puppet'] }],
      verify: ['test ! -e broken'],
      ...(!defaults && IN_TURN),
      ...config,
      agents,
    }),
  );
  if (board) sprint.write(BOARD, typeof board === 'string' ? board : boardText(board));
  if (needs) sprint.write('.storyloop/plan.yaml', stringify({ needs }));
  for (const [path, content] of Object.entries(files)) sprint.write(path, content);
  git('init', '-q', '--initial-branch=main', top);
  git('config', 'user.name', 'Tess Ter');
  git('config', 'user.email', 'tess@example.com');
  if (commit) sprint.commit('start');
  return sprint;
}
