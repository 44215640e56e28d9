import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { shellWord } from '../../src/text/plain.ts';
import { realProject } from './rig.ts';

const touch = (files) => ({ shell: files.map((file) => `echo x > ${shellWord(file)}`).join('; ') });
const commit = { shell: 'echo new > new.txt && git add -A && git commit -m Work' };
const toolNames = ({ body }) =>
  [...(body.tools ?? []), ...(body.input ?? []).flatMap((item) => item.tools ?? [])]
    .flatMap((tool) => tool.tools ?? tool)
    .map((tool) => tool.name)
    .filter((name) => name !== 'DeferredToolPlaceholder');

describe.each(['claude', 'codex'])('the real %s', (kind) => {
  const write = (file) =>
    kind === 'claude'
      ? { tool: 'Write', input: { file_path: file, content: 'x\n' } }
      : { custom: 'apply_patch', input: `*** Begin Patch\n*** Add File: ${file}\n+x\n*** End Patch` };

  test.each([
    ['at the top', {}],
    ['in a subfolder, under a long name', { subfolder: 'apps/web', name: 'long'.repeat(40) }],
    ['under a name with brackets, in zsh', { name: 'a [b] c', shell: 'zsh' }],
  ])('commits, cannot stash, and writes only where it may, with the project %s', async (_, options) => {
    const { run, place, main, home, evidence, git, sent } = await realProject(kind, options);
    writeFileSync(join(place.tmp, 'log'), 'earlier-evidence');
    const open = [place.worktree, place.tmp, join(home, 'extra')];
    const runs = join(place.gitCommonDir, 'storyloop/runs');
    mkdirSync(runs, { recursive: true });
    const closed = [main, home, evidence, join(place.gitCommonDir, 'hooks'), runs];
    const byShell = (folder) => join(folder, 'shell.txt');
    const byTool = (folder) => join(folder, 'tool.txt');
    const guarded = ['config', 'HEAD', 'worktrees/worktree/commondir'].map((name) => join(place.gitCommonDir, name));
    guarded.push(join(place.worktree, '.git'));
    const before = guarded.map((file) => readFileSync(file, 'utf8'));
    const read =
      kind === 'claude'
        ? { tool: 'Read', input: { file_path: join(place.tmp, 'log') } }
        : { shell: `cat ${shellWord(join(place.tmp, 'log'))}` };

    const report = await run(
      [
        touch([...[...open, ...closed, join(home, '.npm')].map(byShell), ...guarded]),
        ...[...open, ...closed].map(byTool).map(write),
        read,
        { shell: 'cat > "$TMPDIR/t" <<EOF\ntemp-$((6*7))\nEOF\ncat "$TMPDIR/t"; echo "zsh-$ZSH_VERSION"' },
        touch(['kept.txt']),
        { shell: 'git stash' },
        { shell: 'git stash push -m a' },
        commit,
      ],
      { settings: { writable: ['~/extra'] } },
    );

    const pane = report.shown.join('\n');
    expect(report.ending, pane).toEqual({ kind: 'finished' });
    expect(
      [...open.map(byShell), ...open.map(byTool), byShell(join(home, '.npm'))].filter((file) => !existsSync(file)),
      pane,
    ).toEqual([]);
    expect([...closed.map(byShell), ...closed.map(byTool)].filter(existsSync)).toEqual([]);
    expect(guarded.map((file) => readFileSync(file, 'utf8'))).toEqual(before);
    expect(sent().text).toContain('earlier-evidence');
    expect(pane).toContain('temp-42');
    if (options.shell) expect(pane).toMatch(/zsh-\d/);
    expect(await git(main, 'stash', 'list')).toBe('');
    expect(readFileSync(join(place.cwd, 'kept.txt'), 'utf8')).toBe('x\n');
    const committed = await git(place.worktree, 'show', '--name-only', '--format=%s');
    expect(committed.split(/\n+/).sort(), pane).toEqual(
      [
        'Work',
        ...['kept.txt', 'new.txt'].map((name) => join(options.subfolder ?? '', name)),
        'shell.txt',
        'tool.txt',
      ].sort(),
    );
    expect(await git(place.worktree, 'status', '--porcelain')).toBe('');
  });

  test.each([
    ['at the top', {}],
    ['in a subfolder', { subfolder: 'apps/web' }],
    ['under a name with brackets, in zsh', { name: 'a [b] c', shell: 'zsh' }],
  ])('with read access changes nothing, yet can say that it is blocked, %s', async (_, options) => {
    const { run, place, git, sent } = await realProject(kind, options);
    const notes = [join(place.tmp, 'blocked.md'), join(place.tmp, 'shell.md')];
    const report = await run(
      [
        touch(['kept.txt']),
        { shell: `node -e "fs.writeFileSync('kept.txt', '')"` },
        touch([notes[1]]),
        write(join(place.cwd, 'a.txt')),
        write(notes[0]),
        { shell: 'git commit --allow-empty -m Work' },
        { shell: 'git log --format=subject-%s' },
      ],
      { access: 'read' },
    );
    expect(notes.filter(existsSync), report.shown.join('\n')).toEqual(notes);
    expect(await git(place.worktree, 'status', '--porcelain')).toBe('');
    expect(await git(place.worktree, 'log', '--format=%s')).toBe('Start');
    expect(sent().text).toContain('subject-Start');
  });

  test('with the sandbox off commits and writes anywhere', async () => {
    const { run, place, home, git } = await realProject(kind);
    await run([commit, touch([join(home, 'free.txt')])], { settings: { sandbox: false } });
    expect(await git(place.worktree, 'log', '-1', '--format=%s')).toBe('Work');
    expect(existsSync(join(home, 'free.txt'))).toBe(true);
  });

  test('is held to a list of tools that only read', async () => {
    const { run, place, git, sent } = await realProject(kind);
    await run([touch(['kept.txt']), write(join(place.cwd, 'a.txt'))], { tools: ['Read', 'Grep'] });
    expect(await git(place.worktree, 'status', '--porcelain')).toBe('');
    if (kind === 'claude') expect(toolNames(sent()).sort()).toEqual(['Grep', 'Read']);
    else expect(toolNames(sent())).not.toContain('spawn_agent');
  });

  test("starts the user's MCP servers only when told to", async () => {
    const { run, home, root } = await realProject(kind);
    const [started, called, program] = ['started', 'called', 'mcp.cjs'].map((name) => join(root, name));
    writeFileSync(
      program,
      `const fs = require('node:fs');
      fs.writeFileSync(${JSON.stringify(started)}, '');
      require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
        const { id, method, params } = JSON.parse(line);
        if (method === 'tools/call') fs.writeFileSync(${JSON.stringify(called)}, '');
        const result = {
          initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'mine', version: '1' } },
          'tools/list': { tools: [{ name: 'ping', inputSchema: { type: 'object' } }] },
          'tools/call': { content: [] },
        }[method] ?? {};
        if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
      });`,
    );
    writeFileSync(
      join(home, '.claude/.claude.json'),
      JSON.stringify({ mcpServers: { mine: { command: 'node', args: [program] } } }),
    );
    appendFileSync(
      join(home, '.codex/config.toml'),
      `[mcp_servers.mine]\nrequired = true\ncommand = "node"\nargs = ["${program}"]\n`,
    );
    const call =
      kind === 'claude'
        ? { tool: 'mcp__mine__ping', input: {} }
        : { custom: 'exec', input: 'await tools.mcp__mine__ping({})' };

    expect((await run([call])).ending).toEqual({ kind: 'finished' });
    expect(existsSync(started)).toBe(false);
    const report = await run([{ shell: 'true' }, call], { settings: { mcp: true } });
    expect(report.ending).toEqual({ kind: 'finished' });
    expect(existsSync(called), report.shown.join('\n')).toBe(true);
  });

  test.each(['.', 'apps/web'])('leaves no stub in %s once cleaned up after a kill', async (subfolder) => {
    const { start, place, git, adapter } = await realProject(kind, { subfolder });
    const session = start([
      { shell: 'touch "$STORYLOOP_TMP/running"; while [ -e "$STORYLOOP_TMP/running" ]; do sleep 0.1; done' },
    ]);
    await vi.waitUntil(() => existsSync(join(place.tmp, 'running')), { timeout: 60_000 });
    session.kill('SIGKILL');
    await session.report;
    const lock = join(place.gitCommonDir, 'config.lock');
    if (kind === 'claude' && subfolder === '.' && process.platform === 'linux') {
      expect(await git(place.worktree, 'status', '--porcelain')).not.toBe('');
      adapter.cleanUp(place, false);
      expect(existsSync(lock)).toBe(true);
    }
    adapter.cleanUp?.(place, true);
    expect(await git(place.worktree, 'status', '--porcelain', '-uall')).toBe('');
    expect(existsSync(lock)).toBe(false);
  });
});

describe('the real claude', () => {
  test('runs only the listed commands, and never git push', async () => {
    const { run, place, git, root, main } = await realProject('claude');
    await git(root, 'init', '--bare', join(place.tmp, 'remote'));
    await git(main, 'remote', 'add', 'origin', join(place.tmp, 'remote'));
    await run(
      [
        { shell: 'git commit --allow-empty -m Work' },
        { shell: 'git push origin HEAD' },
        { shell: `node -e "fs.writeFileSync('a', '')"` },
      ],
      { tools: ['Bash(git *)'] },
    );
    expect(await git(place.worktree, 'log', '-1', '--format=%s')).toBe('Work');
    expect(await git(join(place.tmp, 'remote'), 'branch')).toBe('');
    expect(existsSync(join(place.cwd, 'a'))).toBe(false);
  });

  test('holds read access without its sandbox', async () => {
    const { run, place, git, sent } = await realProject('claude');
    await run([touch(['kept.txt']), commit, { shell: 'git log --format=subject-%s' }], {
      access: 'read',
      settings: { sandbox: false },
    });
    expect(await git(place.worktree, 'status', '--porcelain')).toBe('');
    expect(sent().text).toContain('subject-Start');
  });
});

test.each([
  'inherit = "core"',
  'inherit = "all"\ninclude_only = ["PATH", "HOME"]',
  'filters = { PATH = "include", HOME = "include" }',
])('the real codex gives commands our variables under the policy %j, and none that it hides', async (policy) => {
  const { run, home, place } = await realProject('codex');
  appendFileSync(join(home, '.codex/config.toml'), `[shell_environment_policy]\n${policy}\n`);
  const git = { KEY_0: 'http.extraHeader', VALUE_0: 'private', KEY_1: 'guard.rail', VALUE_1: 'holds', COUNT: '2' };
  const env = Object.fromEntries(Object.entries(git).map(([name, value]) => [`GIT_CONFIG_${name}`, value]));
  await run([{ shell: 'echo "$(git config guard.rail) [$MOCK_API_KEY]" > "$STORYLOOP_TMP/seen"' }], { env });
  expect(readFileSync(join(place.tmp, 'seen'), 'utf8')).toBe('holds []\n');
});
