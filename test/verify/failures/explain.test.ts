import { join } from 'node:path';
import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { explainSetupFailure } from '../../../src/verify/failures/explain.ts';
import { write } from '../detect/project.ts';

const sh = (run, cwd) =>
  execaSync(run, {
    cwd,
    shell: true,
    all: true,
    reject: false,
    env: { npm_config_offline: 'true', npm_config_audit: 'false' },
  });
const pasted = ({ fix }) => parse(fix.split('\n').at(-1));
const INSTALL = { dir: '.', run: 'npm install --no-package-lock' };

test('the config for a peer conflict makes npm install, and keeps the other commands', () => {
  const root = write({
    'a/package.json': { name: 'a', version: '1.0.0' },
    'b/package.json': { name: 'b', version: '1.0.0', peerDependencies: { a: '2' } },
    'my app/package.json': { dependencies: { a: 'file:../a-1.0.0.tgz', b: 'file:../b-1.0.0.tgz' } },
  });
  sh('npm pack ./a ./b', root);
  const failed = { ...INSTALL, dir: 'my app' };

  const { setup } = pasted(
    explainSetupFailure(sh(failed.run, join(root, 'my app')).all, failed, [{ dir: '.', run: 'true' }, failed]),
  );

  expect(setup.map((run) => sh(run, root).exitCode)).toEqual([0, 0]);
});

test('the config for a folder outside the project makes it importable', () => {
  const files = { 'package.json': { dependencies: { kite: 'file:../sibling' } } };
  const root = write({ 'home/sibling/package.json': { name: 'kite' }, 'home/sibling/index.js': '' });
  const [dir, checkout] = ['home/app', 'pool/1'].map((path) => write(files, join(root, path)));
  const check = { dir: '.', run: `node -e "require('kite')"` };
  sh(INSTALL.run, checkout);

  const problem = explainSetupFailure(sh(check.run, checkout).all, check, [INSTALL], {
    dir,
    files: Object.keys(files),
  });

  expect(problem.message).toContain('package.json depends on ../sibling');
  expect(sh([...pasted(problem).setup, check.run].join(' && '), checkout).exitCode).toBe(0);
});

test.each([
  ['no-such-tool install', '`no-such-tool` is not installed'],
  ['set -u; echo $KITE_KEY', 'variable KITE_KEY'],
  [`node -e "throw new Error('KITE_KEY' + ' is required')"`, 'variable KITE_KEY'],
  ['node --env-file=.env.local -e 1', 'copy: ["web/.env.local"]'],
])('explains the failure of %s', (run, cause) => {
  const { message, fix } = explainSetupFailure(sh(run, write({})).all, { dir: 'web', run });
  expect(message + fix).toContain(cause);
});

test.each([
  [' ERR_PNPM_OUTDATED_LOCKFILE  Cannot install with "frozen-lockfile"', 'Run `pnpm install` and commit'],
  ['error: Distribution not found at: file:///pool/sibling', 'outside the repository'],
  ['npm error code EBADENGINE\nnpm error notsup Required: {"node":">=99"}', '>=99'],
  ["KeyError: 'KITE_KEY'", 'export KITE_KEY='],
  ['/usr/bin/python3: No module named pytest', 'cannot import pytest'],
  ['Error: connect ECONNREFUSED 127.0.0.1:5432', 'needs a database'],
])('explains %j', (output, cause) => {
  const { message, fix } = explainSetupFailure(output, INSTALL);
  expect(message + fix).toContain(cause);
});

test.each([
  'npm warn ERESOLVE overriding peer dependency\nError: boom',
  'ReferenceError: MAX_SIZE is not defined',
  "KeyError: 'name'",
])('guesses no cause for %j', (output) => expect(explainSetupFailure(output, INSTALL)).toBeUndefined());
