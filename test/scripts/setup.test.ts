import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa, execaSync } from 'execa';
import { expect, onTestFinished, test } from 'vitest';

/** A copy of the script on a PATH of stand-ins that log their calls. Installing anything provides tmux and ps. */
function machine({ manager, uid }) {
  const root = mkdtempSync(join(tmpdir(), 'setup-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const bin = join(root, 'bin');
  mkdirSync(bin);
  cpSync('scripts/setup', join(root, 'scripts/setup'));
  writeFileSync(join(root, 'scripts/build.mjs'), '');
  writeFileSync(join(root, 'package-lock.json'), '');
  for (const real of ['sh', 'dirname', 'find', 'cp', 'mkdir', 'node']) {
    symlinkSync(execaSync('sh', ['-c', `command -v ${real}`]).stdout, join(bin, real));
  }
  const program = (name, body) => writeFileSync(join(bin, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  const logged = (name, body) => program(name, `echo "${name} $*" >> log\n${body}`);
  for (const name of ['git', 'bwrap', 'socat']) program(name, '');
  program('uname', 'echo Linux');
  program('id', `echo ${uid}`);
  logged('sudo', '');
  logged(
    'npm',
    'mkdir -p node_modules/.bin; cp bin/git node_modules/.bin/esbuild; : > node_modules/.package-lock.json',
  );
  if (manager) logged(manager, 'cp bin/git bin/tmux; cp bin/git bin/ps');
  return {
    root,
    setup: () =>
      execa(join(root, 'scripts/setup'), { env: { PATH: bin }, extendEnv: false, stdin: 'ignore', reject: false }),
    log: () => (existsSync(join(root, 'log')) ? readFileSync(join(root, 'log'), 'utf8') : ''),
  };
}

test.each([
  ['apt-get', 0, 'apt-get install -qq --no-install-recommends tmux procps\n'],
  ['dnf', 0, 'dnf install -y tmux procps-ng\n'],
  ['pacman', 0, 'pacman -S --needed --noconfirm tmux procps-ng\n'],
  ['apk', 0, 'apk add tmux procps\n'],
  ['brew', 501, 'brew install tmux procps\n'],
])('%s installs only what is missing', async (manager, uid, call) => {
  const { setup, log } = machine({ manager, uid });
  expect((await setup()).exitCode).toBe(0);
  expect(log()).toContain(call);
});

test('with no terminal, sudo is not run and the command is shown', async () => {
  const { setup, log } = machine({ manager: 'dnf', uid: 1000 });
  const { exitCode, stderr } = await setup();
  expect(exitCode).toBe(2);
  expect(stderr).toContain("sudo sh -c 'dnf install -y tmux procps-ng'");
  expect(log()).toBe('');
});

test('with no known package manager, the missing programs are named', async () => {
  expect(await machine({ uid: 0 }).setup()).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('Missing: tmux ps'),
  });
});

test('the npm packages are installed again only when the lockfile is newer', async () => {
  const { root, setup, log } = machine({ manager: 'apk', uid: 0 });
  await setup();
  await setup();
  expect(log().match(/npm ci/g)).toHaveLength(1);
  utimesSync(join(root, 'node_modules/.package-lock.json'), 0, 0);
  await setup();
  expect(log().match(/npm ci/g)).toHaveLength(2);
});
