import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { freshClone, REPOSITORY } from '../rig/clone.ts';
import { realAgents } from '../rig/real-agents.ts';
import { readyForDev } from '../rig/real-sprint.ts';
import { createSprint, until } from '../rig/sprint.ts';

const textOf = (content) => (typeof content === 'string' ? content : content.map(({ text = '' }) => text).join('\n'));

/** A model that knows nothing of storyloop: its commands are those in the skill that Claude Code sent it. */
function followSkill({ body: { messages } }) {
  const skill = messages.map(({ content }) => textOf(content)).find((text) => text.includes('The request:'));
  const [look, start, resume, wait] = [...skill.matchAll(/```sh\n(.*)\n```/g)].map(([, command]) => command);
  const request = /The request: (.*)/.exec(skill)[1].replace(/, (\w+) reviews/, ' --agent review=$1');
  const blocks = messages.flatMap(({ content }) => content);
  const last = blocks.findLast(({ type }) => type === 'tool_use')?.input.command;
  const result = textOf(blocks.findLast(({ type }) => type === 'tool_result')?.content ?? '');
  const code = Number(/^Exit code (\d+)/.exec(result)?.[1] ?? 0);
  const bash = (command) => ({ tool: 'Bash', input: { command, timeout: 600_000 } });
  if (last === undefined) return bash(look);
  if (code === 124 || result.includes('goes on in the background')) return bash(wait);
  if (last === look) return bash([3, 130].includes(code) ? resume : start.replace('ARGUMENTS', request));
  return { text: `Exit ${code}: ${result}` };
}

async function setUp() {
  const rig = await realAgents(followSkill);
  const { TMUX_TMPDIR: _, ...env } = rig.env;
  const board = {
    'epic-1': 'in-progress',
    '1-1-a': 'ready-for-dev',
    'epic-2': 'in-progress',
    '2-1-b': 'ready-for-dev',
  };
  const { files } = readyForDev('1-1-a', '2-1-b');
  const sprint = await createSprint({ board, files, env, wrap: rig.offline, folder: 'my prøject' });
  const claude = (...args) => {
    const [program, ...rest] = rig.offline(['claude', ...args]);
    return execa(program, rest, { cwd: sprint.dir, env: sprint.env, extendEnv: false, stdin: 'ignore' });
  };
  /** No permission is granted here: the skill must bring its own. */
  async function chat(prompt) {
    const flags = ['--output-format', 'stream-json', '--verbose', '--permission-mode', 'default'];
    const events = (await claude('-p', prompt, ...flags)).stdout.split('\n').map((line) => JSON.parse(line));
    const { result, permission_denials } = events.findLast(({ type }) => type === 'result');
    expect(permission_denials).toEqual([]);
    return { skills: events.find(({ subtype }) => subtype === 'init').skills, result };
  }
  return { rig, sprint, claude, chat };
}

test('Claude Code lists the skill from init, and one command lands a story', async () => {
  const { sprint, chat } = await setUp();
  await sprint.exits(0, 'init');

  const { skills, result } = await chat('/storyloop epic-2, understudy reviews');

  expect(skills).toContain('storyloop');
  expect(result).toMatch(/^Exit 0: /);
  expect(sprint.subjects()).toEqual(['feat(2-1-b): b']);
  expect(sprint.puppet.calls.map(({ agent }) => agent)).toEqual(['puppet', 'understudy']);
});

test('a new chat resumes a stopped run, and brings back its question', async () => {
  const { sprint, chat } = await setUp();
  await sprint.exits(0, 'init');
  const held = sprint.puppet.hold('dev');
  await sprint.exits(0, 'run', '--detach');
  await held;
  await sprint.exits(0, 'stop');
  await until(async () => expect((await sprint.status()).state).not.toBe('running'));
  sprint.puppet.on('dev', (call) => call.block('Which colour is the sail?'));

  const { result } = await chat('/storyloop');

  expect(result).toMatch(/^Exit [34]: .*Which colour is the sail\?/s);
  expect(sprint.puppet.labels()).toEqual(['1-1-a dev', '1-1-a dev']);
});

test('the repository installs as a plugin from a clone that was never built, and lands a story', async () => {
  const { rig, sprint, claude, chat } = await setUp();
  const clone = await freshClone(join(rig.root, 'clone'));
  await claude('plugin', 'validate', clone);
  await claude('plugin', 'marketplace', 'add', clone);
  await claude('plugin', 'install', 'storyloop@storyloop');
  const [{ installPath }] = JSON.parse((await claude('plugin', 'list', '--json')).stdout);
  // There is no network here to fetch the build's packages from. The package's own test does that.
  for (const root of [clone, installPath]) {
    expect(existsSync(join(root, 'dist'))).toBe(false);
    if (!existsSync(join(root, 'node_modules')))
      symlinkSync(join(REPOSITORY, 'node_modules'), join(root, 'node_modules'));
  }

  const { skills, result } = await chat('/storyloop epic-2');

  expect(skills).toContain('storyloop:storyloop');
  expect(result).toMatch(/^Exit 0: /);
  expect(sprint.subjects()).toEqual(['feat(2-1-b): b']);
}, 300_000);
