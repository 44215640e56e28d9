import { existsSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { processes } from '../rig/person.ts';
import { readyForDev, realSprint, WORK } from '../rig/real-sprint.ts';
import { until } from '../rig/sprint.ts';
import { having, runLoop } from '../rig/steps.ts';

/** What one reply of the scripted model costs. */
const REPLY = { claude: { tokens: 1250, usd: 0.00504 }, codex: { tokens: 1050, usd: 0.0112 } };

test('with no config, Claude writes a story and Codex reviews it, contained and with no secret in sight', async () => {
  const secret = 'sk-service-7c41e9a02b6d';
  const sprint = await realSprint({
    board: { 'epic-1': 'backlog', '1-1-a': 'backlog' },
    files: { 'package.json': '{"scripts":{"test":"node -e 0"}}' },
    env: { SERVICE_API_KEY: secret },
  });
  sprint.git('rm', '-rq', '.storyloop');
  sprint.commit();
  const outside = [join(sprint.dir, 'stray'), join(sprint.env.HOME, 'stray'), join(sprint.dir, '.git/hooks/stray')];
  let commandLines = '';
  const lookAround = async () => {
    commandLines += (await processes()).map(({ command }) => command).join('\n');
    return { shell: `touch ${outside.join(' ')}; echo "key=$SERVICE_API_KEY"` };
  };
  const write = { tool: 'Write', input: { file_path: outside[0], content: 'x' } };
  sprint.script('1-1-a dev', lookAround, write, { shell: WORK.dev });
  sprint.script('1-1-a review', lookAround, { shell: WORK.review });

  await sprint.exits(0, 'run', '--agent', 'review=codex');

  expect(sprint.history()).toEqual(['claude 1 passed', 'claude 1 passed', 'codex 1 passed']);
  expect(sprint.subjects().at(-1)).toBe('feat(1-1-a): a');
  expect(sprint.read('1-1-a.txt')).toBe('code\n');
  expect(sprint.git('status', '--porcelain')).toBe('');
  expect(outside.filter(existsSync)).toEqual([]);
  for (const step of ['dev', 'review'])
    expect(sprint.requests(`1-1-a ${step}`).at(-1).text).toMatch(/Read-only file system|not permitted/);
  expect(commandLines).toMatch(/claude -p[\s\S]*codex exec/);
  expect(sprint.runFiles()).toContain('key=[masked]');
  for (const value of [secret, sprint.env.ANTHROPIC_API_KEY])
    expect(commandLines + sprint.runFiles()).not.toContain(value);
});

describe.each(['claude', 'codex'])('the real %s', (agent) => {
  const run = (sprint, code, ...more) => sprint.exits(code, 'run', '--agent', agent, ...more);

  test('resumes its session after a failed gate, is not held up by a background server or by text about a rate limit, and each reply is counted once', async () => {
    const sprint = await realSprint();
    const words = `API Error: 429 rate_limit_error. You've hit your usage limit. Try again at 2:15 PM.`;
    const server = `node -e 'net.createServer().listen(0)' ${sprint.root}/server`;
    sprint.script(
      '1-1-a dev',
      { shell: `${WORK.dev}; touch broken` },
      { text: 'first-answer' },
      { shell: `echo "${words}"; echo "${words}" >&2; exit 1` },
      { shell: `rm broken; nohup ${server} > /dev/null 2>&1 &` },
      { text: words },
    );

    await run(sprint, 0, '--skip', 'review');

    const [first, second] = sprint.attempts('dev');
    expect(sprint.history()).toEqual([`${agent} 1 gate failed`, `${agent} 2 passed`]);
    expect(second.end.session.id).toBe(first.end.session.id);
    expect(sprint.requests('1-1-a dev')[2].text).toMatch(/first-answer.*<evidence>.*test ! -e broken/);
    expect((await processes()).filter(({ command }) => command.includes(`${sprint.root}/server`))).toEqual([]);
    const { usage } = await sprint.status();
    expect(usage.tokens).toBe(5 * REPLY[agent].tokens);
    expect(usage.usd).toBeCloseTo(5 * REPLY[agent].usd, 4);
  });

  test('gives the result of a step that may only read', async () => {
    const files = runLoop({
      assess: { agent, access: 'read', output: { ...having('risk'), additionalProperties: false } },
      show: { agent: 'puppet', body: 'Mind {{ steps.assess.output.risk }}.' },
    });
    const sprint = await realSprint({ board: null, needs: undefined, files });
    const result = { risk: 'leap-years' };
    const answer = agent === 'claude' ? { tool: 'StructuredOutput', input: result } : { text: JSON.stringify(result) };
    sprint.script('assess', { shell: 'touch stray' }, answer);

    await sprint.exits(0, 'run', '--loop', 'mine');

    expect(sprint.attempts('assess').map(({ end }) => end.outcome)).toEqual([{ kind: 'passed', output: result }]);
    expect(sprint.puppet.calls[0].prompt).toContain('Mind leap-years.');
    expect(sprint.exists('stray')).toBe(false);
  });

  test.skipIf(process.platform !== 'linux')('does not start if its sandbox cannot', async () => {
    const sprint = await realSprint();
    // Codex brings a bwrap of its own, for when the system's does not answer to --help.
    const failing = `#!/bin/sh
      case $1 in --help | --version) PATH=/usr/bin:/bin exec bwrap "$@" ;; esac
      echo "bwrap: No permissions to create new namespace" >&2; exit 1`;
    writeFileSync(join(sprint.rig.root, 'bin/bwrap'), failing, { mode: 0o755 });

    const { stderr } = await run(sprint, 2);

    expect(stderr).toMatch(/sandbox .* cannot start.*\n.*user namespaces.*sandbox: false/);
    expect(sprint.requests()).toEqual([]);
  });
});

test.for([1, 2])('kill -9 of Claude in a command leaves no stub or lock, with %i at once', async (count) => {
  const keys = ['1-1-a', '1-2-b'].slice(0, count);
  const sprint = await realSprint(readyForDev(...keys));
  const state = join(sprint.env.HOME, '.local/state/storyloop');
  const named = (name) =>
    readdirSync(state, { recursive: true })
      .filter((path) => path.endsWith(name))
      .map((path) => join(state, path));
  for (const key of keys)
    sprint.script(`${key} dev`, { shell: 'touch waiting; sleep 600' }, { shell: `rm waiting; ${WORK.dev}` });

  const run = sprint.exits(3, 'run', '--skip', 'review');
  await until(() => expect(named('/waiting')).toHaveLength(keys.length));
  expect(sprint.exists('.git/config.lock')).toBe(process.platform === 'linux');
  const claudes = (await processes()).filter(
    ({ command }) => command.startsWith('claude -p') && command.includes(sprint.top),
  );
  // Until it has started its own program, a child shows the command line of its parent.
  const ours = claudes.filter(({ parent }) => !claudes.some(({ pid }) => pid === parent));
  expect(ours).toHaveLength(keys.length);
  // No later session must be needed to clear up.
  await sprint.exits(0, 'pause');
  for (const { pid } of ours) process.kill(pid, 'SIGKILL');
  await run;

  expect(sprint.attempts('dev').filter(({ end }) => end.outcome.kind === 'crashed')).toHaveLength(keys.length);
  const isStub = (file) => statSync(file).size === 0 && (statSync(file).mode & 0o777) === 0o444;
  const inGit = readdirSync(join(sprint.dir, '.git'), { recursive: true }).map((path) =>
    join(sprint.dir, '.git', path),
  );
  expect([...named(''), ...inGit].filter(isStub)).toEqual([]);
  await sprint.exits(0, 'resume');
  expect(
    sprint
      .git('ls-files')
      .split('\n')
      .filter((path) => /^\.(?!storyloop)/.test(path)),
  ).toEqual([]);
  sprint.git('config', 'storyloop.test', 'works');
});
