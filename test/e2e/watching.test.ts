import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { isOnPath } from '../../src/system/programs.ts';
import { reject } from '../rig/puppet.ts';
import { readyForDev } from '../rig/real-sprint.ts';
import { cliPath, createSprint, until } from '../rig/sprint.ts';
import { ACTS_ON_TERMINAL, HOSTILE } from '../views/runs.ts';

const [ONE, TWO] = [readyForDev('1-1-a'), readyForDev('1-1-a', '1-2-b')];
const NO_REVIEW = ['--skip', 'review'];

function collect(child) {
  const seen = { text: '' };
  child.stdout.on('data', (chunk) => {
    seen.text += chunk;
  });
  return seen;
}

test('wait times out, tells of each need once, and exits as the run did', async () => {
  const notify = [{ command: 'echo "$STORYLOOP_EVENT" >> ../told' }];
  const sprint = await createSprint({ ...TWO, config: { notify } });
  const [first, second] = [sprint.puppet.hold('1-1-a dev'), sprint.puppet.hold('1-2-b dev')];
  await sprint.exits(0, 'run', '--detach', ...NO_REVIEW);
  const [a, b] = await Promise.all([first, second]);
  expect((await sprint.exits(124, 'wait', '--timeout', '10ms')).stdout).toMatch(
    /^Still going: 0 of 2 stories done, 2 running.*$/,
  );
  await until(() => expect(readFileSync(join(sprint.runDir(), 'state.md'), 'utf8')).toContain('1-2-b: dev on puppet'));

  a.block('Which account?');
  a.exit();
  const { stdout } = await sprint.exits(4, 'wait', '--until-needed');
  expect(stdout).toMatch(/Which account\?\n.*storyloop\/1-1-a.*\n.*storyloop answer 1-1-a/);
  expect((await sprint.exits(124, 'wait', '--until-needed', '--timeout', '300ms')).stdout).toContain(
    'needs you: 1-1-a',
  );

  const waiting = sprint.exits(3, 'wait', '--json');
  b.finish();
  expect(JSON.parse((await waiting).stdout)).toMatchObject({ state: 'unfinished' });
  expect(sprint.git('branch', '--list', 'storyloop/1-1-a')).toContain('storyloop/1-1-a');
  await sprint.exits(3, 'resume');
  expect(sprint.read('../told')).toBe('parked\nended\n');
  await sprint.exits(0, 'answer', '1.1', 'The first');
  await sprint.exits(0, 'resume');
  expect((await sprint.exits(0, 'wait')).stdout).toContain('2 of 2 stories done');
  expect((await sprint.exits(2, 'wait', '--timeout', 'soon')).stderr).toContain('not a duration');
});

test('wait exits 3 when the controller dies, and 130 when the run was stopped', async () => {
  const sprint = await createSprint(ONE);
  const held = sprint.puppet.hold('dev');
  const run = sprint.cli('run');
  await held;
  const waiting = sprint.exits(3, 'wait');
  run.kill('SIGKILL');
  expect((await waiting).stdout).toMatch(/The controller is not running.\nNext: storyloop resume$/);
  await sprint.exits(0, 'stop');
  await sprint.exits(130, 'wait');
});

test("logs follows a story, and shows its gates and the run's course", async () => {
  const sprint = await createSprint({ ...ONE, config: { verify: ['echo all is well'] } });
  const held = sprint.puppet.hold('dev');
  sprint.puppet.on('review', (call) => (call.attempt === 1 ? reject(call) : call.work()));
  const run = sprint.exits(0, 'run');
  const dev = await held;
  const [following, watching] = [sprint.cli('logs', '1.1', '--follow'), sprint.cli('status', '--watch')];
  const seen = collect(following);
  dev.print(`${HOSTILE}\n`);
  await until(() => expect(seen.text).toContain('$(touch pwned)'));
  expect((await sprint.exits(2, 'attach', '1.1')).stderr).toContain('needs a terminal');
  dev.finish();

  expect((await run).stdout).toContain('1-1-a review: sent to fix: It fails on empty input');
  expect((await watching).stdout).toContain('1 of 1 story done');
  const { stdout } = await sprint.exits(0, 'logs', '1-1-a');
  expect((await following).stdout).toBe(stdout);
  expect(stdout).toMatch(/setup and checks\n(.*\n)*all is well/);
  expect(stdout).not.toMatch(ACTS_ON_TERMINAL);
  const { attempts } = JSON.parse((await sprint.exits(0, 'logs', '1.1', '--step', 'review', '--json')).stdout);
  expect(attempts.map(({ outcome }) => outcome.kind)).toEqual(['gate failed', 'passed']);
  expect(attempts[0].checks).toContainEqual(expect.objectContaining({ name: 'tasks-done', ok: false }));
  expect((await sprint.exits(0, 'logs')).stdout).toContain('1-1-a landed as');
  expect((await sprint.exits(2, 'logs', '--step', 'reveiw')).stderr).toContain('Did you mean "review"?');
  expect((await sprint.exits(2, 'logs', '1-1-x')).stderr).toContain('Did you mean "1-1-a"?');
  expect((await sprint.exits(2, 'attach', '1.1')).stderr).toContain('No agent is at work on 1-1-a.');
});

test('status lists and opens earlier runs, and the shells complete their stories', async () => {
  const sprint = await createSprint(TWO);
  await sprint.exits(0, 'run', '1.1', ...NO_REVIEW);
  await sprint.exits(0, 'run', '1.2');
  expect((await sprint.exits(0, 'status', '1')).stdout).toContain('1-1-a');
  sprint.write('.storyloop/runs/0-20250107-090000/journal.jsonl', 'damaged\n');
  const { runs } = JSON.parse((await sprint.exits(0, 'status', '--list', '--json')).stdout);
  expect(runs.map(({ state }) => state)).toEqual(['unreadable', 'done', 'done']);
  expect((await sprint.exits(2, 'staus')).stderr).toContain('Did you mean status?');
  expect((await sprint.exits(2, 'status', '--wacth')).stderr).toContain('Did you mean --watch?');

  sprint.write('../bin/storyloop', `#!/bin/sh\nexec '${process.execPath}' '${cliPath()}' "$@"\n`, { mode: 0o755 });
  const env = { ...sprint.env, PATH: `${sprint.root}/bin:${sprint.env.PATH}` };
  const ask = {
    bash: (words) =>
      `eval "$(storyloop completion bash)"; COMP_WORDS=(${words}); COMP_CWORD=$((\${#COMP_WORDS[@]}-1)); _storyloop; echo "\${COMPREPLY[*]}"`,
    zsh: (words) =>
      `compdef() {}; compadd() { echo \${(P)2} }; eval "$(storyloop completion zsh)"; words=(${words}); CURRENT=$#words; _storyloop`,
    fish: (words) => `storyloop completion fish | source; complete -C '${words.replace("''", '')}'`,
  };
  const cases = { stat: 'status', "retry ''": '1-2-b', 'wait --ti': '--timeout', 'retry 1-2-b --from rev': 'review' };
  for (const shell of Object.keys(ask).filter(isOnPath)) {
    for (const [words, wanted] of Object.entries(cases)) {
      const { stdout } = await execa(shell, ['-c', ask[shell](`storyloop ${words}`)], {
        cwd: sprint.dir,
        env,
        extendEnv: false,
      });
      expect(stdout, `${shell}: ${words}`).toBe(wanted);
    }
  }
});

test('a run detaches under a TMPDIR that is too long for a socket, and leaves nothing beside it', async () => {
  const sprint = await createSprint(ONE);
  const name = 'x'.repeat(110);
  sprint.write(`../deep/${name}/keep`, '');
  sprint.env.TMPDIR = join(sprint.root, 'deep', name);
  await sprint.exits(0, 'run', '--detach', ...NO_REVIEW);
  await sprint.exits(0, 'wait');
  expect(readdirSync(join(sprint.root, 'deep'))).toEqual([name]);
});
