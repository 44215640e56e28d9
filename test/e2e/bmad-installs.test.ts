import { cpSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { buildAuto } from '../rig/build-auto.ts';
import { limitPrograms } from '../rig/programs.ts';
import { ARTIFACTS, BOARD, createSprint } from '../rig/sprint.ts';
import { installTools, TOOLS } from '../rig/tools.ts';

const INSTALLS = { '6.12': ['bmad-6.12'], '6.12 with shims': ['bmad-6.12', '--shims'], '6.8': ['bmad-6.8'] };
const SKILLS = {
  'bmad-auto': ['build-auto', 'build-auto', 'qa-generate-e2e-tests', 'retrospective'],
  'bmad-classic': ['create-story', 'dev-story', 'qa-generate-e2e-tests', 'retrospective'],
};
const PAPERS = { 'bmad-auto': ['spec-1-1-its-own-words', 'epic-1-context'], 'bmad-classic': ['1-1-fly-a-kite'] };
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
async function sprintOn(install, { uv = true, ignored = false } = {}) {
  const sprint = await createSprint({
    board: { 'epic-1': 'backlog', '1-1-fly-a-kite': 'backlog', 'epic-1-retrospective': 'optional' },
    files: {
      '_bmad-output/planning-artifacts/epics.md': '## Epic 1: Kites\n\n### Story 1.1: Fly a kite\n\nIt stays up.\n',
      '.gitignore': ignored ? '/_bmad/\n/.claude/\n' : '',
    },
    commit: false,
  });
  cpSync(join(made, install), sprint.dir, { recursive: true });
  sprint.commit('start');
  limitPrograms(sprint, { stubs: uv ? ['uv'] : [] });
  return sprint;
}

describe.each([
  ['6.12', true, 'bmad-auto'],
  ['6.12 with shims', true, 'bmad-auto'],
  ['6.12 with shims', false, 'bmad-classic'],
  ['6.8', true, 'bmad-classic'],
])('BMAD %s, with uv: %s', (install, uv, loop) => {
  test.each(['committed', 'ignored'])(`%s, it runs ${loop}, whose prompts name files of the worktree`, async (how) => {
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
    expect(sprint.subjects()).toEqual([
      'feat(1-1-fly-a-kite): fly a kite',
      'docs(epic-1-retrospective): retrospective',
    ]);
    expect(sprint.git('show', '--format=', '--name-only', 'HEAD~1').split('\n').sort()).toEqual(
      [...PAPERS[loop].map((name) => `${ARTIFACTS}/${name}.md`), BOARD, 'src/1-1-fly-a-kite.txt'].sort(),
    );
    expect(sprint.read(BOARD)).not.toMatch(/backlog|optional|progress/);
    expect(sprint.git('status', '--porcelain')).toBe('');
  });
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
  await sprint.exits(0, 'run', '--loop', 'base', '--skip', 'retro');
});
