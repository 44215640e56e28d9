import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, STORIES, scratchRepository, sprintProject, timed } from './project.mjs';

const TOOLS = join(ROOT, 'bench/tools');
const SECONDS = Array.from({ length: 12 }, (_, at) => (at % 3 === 0 ? 6 : 1));

/**
 * Twelve independent tasks on three jobs. ralphy makes one agent call for each. storyloop also tests and reviews each,
 * and from the backlog first creates its story, in steps that take no agent time.
 */
export async function measureRalphy() {
  return {
    'ready-for-dev': await runStoryloop('ready-for-dev'),
    backlog: await runStoryloop('backlog'),
    ralphy: await runRalphy(),
  };
}

async function runStoryloop(status) {
  const stories = SECONDS.map((dev, at) => ({ key: `1-${at + 1}-task`, status, needs: [], seconds: { dev } }));
  const written =
    status === 'backlog' ? [] : stories.map(({ key }) => [`${STORIES}/${key}.md`, '# Story\n\n- [ ] Write it\n']);
  const project = sprintProject(stories, { files: Object.fromEntries(written) });
  try {
    return (await project.cli(['run', '--jobs', '3'])).ms / 1000;
  } finally {
    project.remove();
  }
}

// It stands where ralphy looks for Claude Code, and answers in that CLI's format.
const AGENT = `#!/usr/bin/env bash
[[ "$* $(cat)" =~ task-([0-9]+)-takes-([0-9]+) ]] || exit 1
sleep "\${BASH_REMATCH[2]}" &
echo done >"task-\${BASH_REMATCH[1]}.txt"
git add task-*.txt && git commit -qm "task \${BASH_REMATCH[1]}"
wait
echo '{"type":"result","subtype":"success","result":"Done.","usage":{"input_tokens":1,"output_tokens":1}}'
`;

async function runRalphy() {
  const program = join(TOOLS, 'node_modules/ralphy-cli/bin.js');
  if (!existsSync(program)) execFileSync('npm', ['ci', '--ignore-scripts'], { cwd: TOOLS, stdio: 'inherit' });
  const { root, dir, env, git, remove } = scratchRepository(() => ({
    // It runs tasks side by side only if they are in one group.
    'tasks.yaml': `tasks:\n${SECONDS.map((seconds, at) => `  - { title: task-${at + 1}-takes-${seconds}, parallel_group: 1 }\n`).join('')}`,
  }));
  try {
    mkdirSync(join(root, 'bin'));
    writeFileSync(join(root, 'bin/claude'), AGENT, { mode: 0o755 });
    const offline = spawnSync('unshare', ['-n', 'true']).status === 0 ? ['unshare', '-n'] : [];
    const argv = [
      ...offline,
      process.execPath,
      program,
      '--yaml',
      'tasks.yaml',
      '--parallel',
      '--max-parallel',
      '3',
      '--no-browser',
    ];
    const { code, ms, stdout, stderr } = await timed(argv, {
      cwd: dir,
      env: { ...env, PATH: `${join(root, 'bin')}:${env.PATH}` },
    });
    const merged = git('ls-files', 'task-*').split('\n').length;
    if (code !== 0 || merged !== SECONDS.length) throw new Error(`ralphy merged ${merged} tasks:\n${stdout}${stderr}`);
    if (ms / 1000 > SECONDS.reduce((sum, each) => sum + each))
      throw new Error(`ralphy ran one task at a time:\n${stdout}`);
    return ms / 1000;
  } finally {
    remove();
  }
}
