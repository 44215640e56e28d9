import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { socketFor } from '../../src/tmux/server.ts';
import { freshClone, npmEnvironment } from '../rig/clone.ts';
import { createSprint } from '../rig/sprint.ts';

const SLOW = 900_000;
const SURVEY = `---
scope: run
access: read
output: { type: object, required: [kites], properties: { kites: { type: integer } } }
---
Count the kites.
`;

const npm = (cwd, ...args) => execa('npm', args, { cwd, env: npmEnvironment(), extendEnv: false });

test(
  'a git URL and an npm pack tarball install the same files, which run the demo, check a schema and install the skill',
  async () => {
    const sprint = await createSprint({
      files: { '.storyloop/loops/count/10-survey.md': SURVEY },
      wrap: ([, , ...args]) => [join(sprint.root, 'from-git/bin/storyloop'), ...args],
    });
    const { root, env } = sprint;
    const clone = await freshClone(join(root, 'clone'));
    expect((await execa('git', ['ls-files', 'dist'], { cwd: clone })).stdout).toBe('');
    await npm(root, 'install', '-g', '--prefix', join(root, 'from-git'), `git+${pathToFileURL(clone)}`);
    const { stdout } = await npm(clone, 'pack', '--pack-destination', root);
    await npm(root, 'install', '-g', '--prefix', join(root, 'from-tarball'), join(root, stdout.split('\n').at(-1)));
    rmSync(clone, { recursive: true });
    await execa('diff', ['-rq', 'from-git', 'from-tarball'], { cwd: root });
    await execa(join(root, 'from-tarball/bin/storyloop'), ['--version'], { env, extendEnv: false });

    const demo = join(root, 'demo');
    onTestFinished(() =>
      execa('tmux', ['-L', socketFor(join(demo, '.git')), 'kill-server'], { env, extendEnv: false, reject: false }),
    );
    const { stories } = JSON.parse((await sprint.exits(0, 'demo', demo, '--json')).stdout);
    expect(stories.map(({ state }) => state)).toEqual(Array(5).fill('done'));

    sprint.puppet.on('survey', (call) => call.output({ kites: call.attempt === 1 ? 'many' : 3 }));
    await sprint.exits(0, 'run', '--loop', 'count');
    expect(sprint.puppet.calls[1].prompt).toContain('must be integer');

    await sprint.exits(0, 'init');
    expect(sprint.read('.claude/skills/storyloop/SKILL.md')).toContain('name: storyloop');
  },
  SLOW,
);
