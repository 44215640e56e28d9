import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { execa, execaSync } from 'execa';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { buildAuto, specText } from '../rig/build-auto.ts';
import { limitPrograms } from '../rig/programs.ts';
import { realSprint, WORK } from '../rig/real-sprint.ts';
import { ARTIFACTS, BOARD, createSprint } from '../rig/sprint.ts';
import { installTools, TOOLS } from '../rig/tools.ts';

const INSTALLS = { '6.12': ['bmad-6.12'], '6.12 with shims': ['bmad-6.12', '--shims'], '6.8': ['bmad-6.8'] };
const SKILLS = {
  'bmad-auto': ['build-auto', 'build-auto', 'qa-generate-e2e-tests', 'retrospective'],
  'bmad-classic': ['create-story', 'dev-story', 'qa-generate-e2e-tests', 'retrospective'],
};
const PAPERS = { 'bmad-auto': ['spec-1-1-its-own-words', 'epic-1-context'], 'bmad-classic': ['1-1-fly-a-kite'] };
const RENDER = 'python3 _bmad/scripts/render_skill.py --project-root . --skill .claude/skills/bmad-build-auto';
/** BMAD's renderer needs Python 3.11. */
const canRender = spawnSync('python3', ['-c', 'import tomllib']).status === 0;
const made = mkdtempSync(join(tmpdir(), 'bmad-installs-'));
afterAll(() => rmSync(made, { recursive: true }));

beforeAll(async () => {
  await installTools();
  const installing = Object.entries(INSTALLS).map(([name, [release, ...flags]]) => {
    const installer = join(TOOLS, 'node_modules', release, 'tools/installer/bmad-cli.js');
    const args = ['install', '--directory', '.', '--modules', 'bmm', '--tools', 'claude-code', '--yes', ...flags];
    mkdirSync(join(made, name));
    // With no PATH it cannot ask npm for a newer release.
    const env = { HOME: made, PATH: '' };
    return execa(process.execPath, [installer, ...args], {
      cwd: join(made, name),
      env,
      extendEnv: false,
      stdin: 'ignore',
    });
  });
  await Promise.all(installing);
});

/** storyloop only looks for uv. It is the skill that runs it, and here the puppet stands in for the skill. */
async function sprintOn(install, { uv = true, ignored = false, create = createSprint, ...options } = {}) {
  const sprint = await create({
    board: { 'epic-1': 'backlog', '1-1-fly-a-kite': 'backlog', 'epic-1-retrospective': 'optional' },
    files: {
      '_bmad-output/planning-artifacts/epics.md': '## Epic 1: Kites\n\n### Story 1.1: Fly a kite\n\nIt stays up.\n',
      '.gitignore': ignored ? '/_bmad/\n/.claude/\n' : '',
    },
    commit: false,
    ...options,
  });
  cpSync(join(made, install), sprint.dir, { recursive: true });
  sprint.commit('start');
  if (create === createSprint) limitPrograms(sprint, { stubs: uv ? ['uv'] : [] });
  else {
    sprint.write('../bin/uv', '', { mode: 0o755 });
    sprint.env.PATH += `:${sprint.root}/bin`;
  }
  return sprint;
}

// Each install is here, and each loop with its skills both committed and ignored.
test.each([
  ['6.12', true, 'ignored', 'bmad-auto'],
  ['6.12 with shims', true, 'committed', 'bmad-auto'],
  ['6.12 with shims', false, 'ignored', 'bmad-classic'],
  ['6.8', true, 'committed', 'bmad-classic'],
])('BMAD %s (uv: %s), %s, runs %s, whose prompts name files of the worktree', async (install, uv, how, loop) => {
  const sprint = await sprintOn(install, { uv, ignored: how === 'ignored' });
  const followed = [];
  const missing = [];
  sprint.puppet.on(/./, (call) => {
    const skill = /Read `(.+?)` and follow/.exec(call.prompt)?.[1];
    if (skill) followed.push(skill);
    const inputs = call.prompt.match(/[\w./-]+\/(?:epics\.md|sprint-status\.yaml)/g) ?? [];
    missing.push(...[skill ?? '.', '_bmad/bmm/config.yaml', ...inputs].filter((path) => !call.exists(path)));
    if (loop === 'bmad-auto') buildAuto(call);
    else call.work();
  });

  await sprint.exits(0, 'run', '--with', 'tests');

  expect(followed).toEqual(SKILLS[loop].map((name) => `.claude/skills/bmad-${name}/SKILL.md`));
  expect(missing).toEqual([]);
  expect(sprint.subjects()).toEqual(['feat(1-1-fly-a-kite): fly a kite', 'docs(epic-1-retrospective): retrospective']);
  expect(sprint.git('show', '--format=', '--name-only', 'HEAD~1').split('\n').sort()).toEqual(
    [...PAPERS[loop].map((name) => `${ARTIFACTS}/${name}.md`), BOARD, 'src/1-1-fly-a-kite.txt'].sort(),
  );
  expect(sprint.read(BOARD)).not.toMatch(/backlog|optional|progress/);
  expect(sprint.git('status', '--porcelain')).toBe('');
});

test('a blocked spec parks the story at once, and a retry resets it', async () => {
  const sprint = await sprintOn('6.12');
  const conditions = ['intent gap'];
  sprint.puppet.on(/./, (call) => buildAuto(call, call.step === 'dev' ? conditions.shift() : undefined));

  await sprint.exits(3, 'run', '--skip', 'retro');
  expect(await sprint.story('1-1-fly-a-kite')).toMatchObject({
    state: 'parked',
    reason: expect.stringContaining('intent gap'),
  });
  await sprint.exits(3, 'resume');
  expect(sprint.puppet.calls.map(({ step }) => step)).toEqual(['create', 'dev']);
  expect(sprint.subjects()).toEqual([]);

  await sprint.exits(0, 'retry', '1.1');
  await sprint.exits(0, 'resume');
  expect(sprint.puppet.calls.map(({ step }) => step)).toEqual(['create', 'dev', 'dev', 'review']);
  expect(sprint.subjects()).toEqual(['feat(1-1-fly-a-kite): fly a kite']);
});

test('a fresh 6.12 with no uv is refused with the way to install it', async () => {
  const sprint = await sprintOn('6.12', { uv: false });

  expect((await sprint.exits(2, 'run')).stderr).toMatch(/needs uv.*\n.*install uv.*--loop base/);
  expect(sprint.puppet.calls).toEqual([]);
});

test('a renamed skill is named, and the base loop still works', async () => {
  const sprint = await sprintOn('6.12');
  sprint.git('mv', '.claude/skills/bmad-build-auto', '.claude/skills/bmad-autopilot');
  sprint.commit();

  expect((await sprint.exits(2, 'doctor')).stdout).toMatch(/bmad-build-auto.*renamed.*\n.*--loop base/);
  await sprint.exits(0, 'run', '--loop', 'base', '--skip', 'review,retro');
});

test.runIf(canRender)(
  "the skill's coder is briefed, lean turns its reviewers off, and an epic is summed up once",
  async () => {
    const keys = ['1-1-a', '1-2-b', '1-3-c'];
    const sprint = await sprintOn('6.12', {
      board: Object.fromEntries(keys.map((key) => [key, 'backlog'])),
      needs: { '1-1-a': [], '1-2-b': [], '1-3-c': ['1-1-a'] },
      config: { lean: true },
    });
    const personal = '_bmad/custom/bmad-build-auto.user.toml';
    const own = '[workflow]\npersistent_facts = ["Kites are blue"]\n';
    sprint.write(personal, own);
    const context = `${ARTIFACTS}/epic-1-context.md`;
    const compiled = [];
    const seen = {};
    sprint.puppet.on('create', (call) => {
      const timeOf = (path) => statSync(join(call.cwd, path)).mtimeMs;
      if (!call.exists(context) || timeOf(context) < timeOf('_bmad-output/planning-artifacts/epics.md')) {
        compiled.push(call.story);
        call.write(context, '# Epic 1 Context: Kites\n');
      }
      call.write(`${ARTIFACTS}/spec-${call.story}.md`, specText('ready-for-dev'));
    });
    sprint.puppet.on('1-1-a dev', (call) => {
      const env = { ...call.env, PATH: process.env.PATH };
      const workflow = execaSync('sh', ['-c', RENDER], { cwd: call.cwd, env }).stdout.replace('read and follow ', '');
      for (const name of ['workflow', 'step-03-implement', 'step-04-review'])
        seen[name] = call.read(join(dirname(workflow), `${name}.md`));
      buildAuto(call);
      call.editStory((spec) =>
        spec.replace('\n---\n', '\ndeferred:\n  - summary: The tail frays\n    evidence: It did\n---\n'),
      );
    });
    sprint.puppet.on(/[bc] dev/, buildAuto);
    sprint.puppet.on('review', (call) => [Object.assign(seen, { personal: call.read(personal) }), call.work()]);

    const { stdout } = await sprint.exits(0, 'run', '--note', 'Use ripstop nylon');

    expect(compiled).toHaveLength(1);
    expect(seen.workflow).toContain('Kites are blue');
    expect(seen['step-03-implement']).toMatch(
      /> Read \{spec_file\} fully.*\n> - Never push.*\n> It stays up.*\n> Use ripstop nylon/s,
    );
    expect(seen['step-04-review']).toContain('Launch no subagent');
    expect(seen['step-04-review']).not.toMatch(/Blind Hunter|Edge Case Hunter|Auditor|No active review layers/);
    expect([seen.personal, sprint.read(personal), sprint.git('status', '--porcelain')]).toEqual([own, own, '']);
    expect(sprint.git('log', '--format=%s', '--', '_bmad')).toBe('start');
    expect(sprint.read(`${ARTIFACTS}/deferred-work.md`).match(/The tail frays/g)).toHaveLength(1);
    expect(stdout).toContain('deferred finding: The tail frays');
  },
);

test('through the real CLIs, an answered session finds its spec unblocked, and a clean story has no remark', async () => {
  const spec = `${ARTIFACTS}/spec-1-1-a.md`;
  const sprint = await sprintOn('6.12', {
    create: realSprint,
    board: { '1-1-a': 'ready-for-dev' },
    files: { [spec]: specText('ready-for-dev') },
  });
  const setStatus = (from, to) =>
    `sed "s/'${from}'/'${to}'/" ${spec} > "$STORYLOOP_TMP/spec" && cat "$STORYLOOP_TMP/spec" > ${spec}`;
  const report = String.raw`printf '\n## Auto Run Result\n\nBlocking condition: intent gap\n\nIs 1,250 a decimal?\n' >> ${spec}`;
  const render = 'mkdir -p _bmad/render/bmad-build-auto/a && echo steps > _bmad/render/bmad-build-auto/a/workflow.md';
  sprint.script(
    '1-1-a dev',
    { shell: `${render} && ${setStatus('ready-for-dev', 'blocked')} && ${report}` },
    { text: 'Halted.' },
    { shell: setStatus('in-progress', 'done') },
    { tool: 'Write', input: { file_path: 'code.txt', content: 'code\n' } },
  );
  sprint.script('1-1-a review', { shell: WORK.review });
  await sprint.exits(3, 'run', '--agent', 'review=codex');
  await sprint.exits(0, 'answer', '1.1', 'No');

  const { stdout } = await sprint.exits(0, 'resume');

  expect(sprint.history()).toEqual(['claude 1 blocked', 'claude 1 passed', 'codex 1 passed']);
  expect(sprint.attempts('dev')[1].resume).toBeDefined();
  expect(sprint.requests('1-1-a review')[0].text).toMatch(/Asked: .*Is 1,250 a decimal\?.*Answered: No/s);
  expect((await sprint.story('1-1-a')).remarks).toEqual([]);
  expect(stdout).not.toMatch(/Worth a look|Notices/);
});
