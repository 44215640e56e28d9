import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { socketFor } from '../../src/tmux/server.ts';
import { realAgents } from '../rig/real-agents.ts';
import { cliPath } from '../rig/sprint.ts';
import { scriptOf } from '../workflow/rig.ts';

const SCRIPT = `const schema = { type: 'object', required: ['n'], properties: { n: { type: 'integer' } } }
const { n } = await agent('Count', { schema, model: 'haiku' })
const first = budget.spent()
const text = await agent('Write ' + n, { agent: 'codex' })
return [text, first > 0, budget.spent() > first, budget.total]`;

async function createProject({ root, env, offline }, script) {
  const cwd = join(root, 'project');
  const options = { cwd, env, extendEnv: false, reject: false, all: true, stdin: 'ignore' };
  const run = (...argv) => execa(offline(argv)[0], offline(argv).slice(1), options);
  mkdirSync(cwd);
  onTestFinished(() => run('tmux', '-L', socketFor(join(cwd, '.git')), 'kill-server').then(() => {}));
  writeFileSync(join(cwd, 'probe.js'), scriptOf(script));
  await run('sh', '-c', 'git init -q && git add -A && git commit -qm start');
  return { cwd, run };
}

test('a script uses both real CLIs, stops when its budget is spent, and goes on with a larger one', async () => {
  const agents = await realAgents(({ cli, text }) => {
    if (cli === 'claude') return { tool: 'StructuredOutput', input: { n: 7 }, usage: { input_tokens: 5000 } };
    return text.includes('echo 7 > n.txt') ? { text: 'Written.' } : { shell: 'echo 7 > n.txt' };
  });
  const { server } = agents;
  const { cwd, run } = await createProject(agents, SCRIPT);

  const capped = await run('node', cliPath(), 'workflow', 'probe.js', '--budget', '5ktok', '--json');
  expect(JSON.parse(capped.stdout).state, capped.all).toBe('out of budget');
  expect(server.requests[0].body.model).toContain('haiku');
  expect(server.requests.filter(({ cli }) => cli === 'codex')).toEqual([]);

  const resumed = await run('node', cliPath(), 'resume', '--budget', '1Mtok', '--json');
  expect(JSON.parse(resumed.stdout).result, resumed.all).toEqual(['Written.', true, true, 1_000_000]);
  expect(readFileSync(join(cwd, 'n.txt'), 'utf8')).toBe('7\n');
}, 300_000);

test("a subagent's role, model and tools hold on both real CLIs", async () => {
  const agents = await realAgents(({ text }) =>
    text.includes('echo 7') ? { text: 'No.' } : { shell: 'echo 7 > n.txt' },
  );
  const { cwd, run } = await createProject(
    agents,
    "return [await agent('Look', { agentType: 'critic' }), await agent('Look', { agentType: 'critic', agent: 'codex' })]",
  );
  mkdirSync(join(cwd, '.claude/agents'), { recursive: true });
  // Files in use name tools that Claude no longer has.
  const fields = 'name: critic\ndescription: Finds fault\ntools: Read, Grep, LS, NotebookRead\nmodel: haiku';
  writeFileSync(join(cwd, '.claude/agents/critic.md'), `---\n${fields}\n---\nBe harsh.\n`);

  const { stdout, all } = await run('node', cliPath(), 'workflow', 'probe.js', '--json');

  expect(JSON.parse(stdout).result, all).toEqual(['No.', 'No.']);
  const [claude, codex] = ['claude', 'codex'].map(
    (name) => agents.server.requests.find(({ cli }) => cli === name).body,
  );
  // Claude always adds a placeholder of its own, which does nothing.
  expect(claude.tools.map(({ name }) => name).sort()).toEqual(['DeferredToolPlaceholder', 'Grep', 'Read']);
  expect([claude.model, codex.model].map((model) => model.includes('haiku'))).toEqual([true, false]);
  for (const body of [claude, codex]) expect(JSON.stringify(body)).toContain('Be harsh.');
  expect((await run('git', 'log', '--all', '--format=%s')).stdout).toBe('start');
}, 300_000);
