import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { build } from 'esbuild';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { createForge } from '../rig.ts';

// Node reads NODE_EXTRA_CA_CERTS only as it starts, so the client runs in a process of its own, bundled as in a release.
const PROGRAM = `
import { findForge } from './src/forge/find.ts';
import { pushCommit } from './src/forge/git/push.ts';
import { openGitHub } from './src/forge/github/open.ts';
import { findToken } from './src/forge/github/token.ts';
const { env } = process;
const site = await findForge('.', env);
const token = await findToken(site, env);
const access = await openGitHub(site, token, { env, secrets: [], roots: [], timing: { retryMs: 1 } }).checkAccess();
const push = await pushCommit({ cwd: process.cwd(), remote: 'origin', env, token }, 'HEAD', 'copy');
console.log(JSON.stringify([access, push]));`;

/** A proxy with a password, which leads only to the stand-in. */
async function startProxy(github) {
  const tunnels = [];
  const proxy = createServer().on('connect', ({ url, headers }, socket) => {
    socket.on('error', () => {});
    if (headers['proxy-authorization'] !== `Basic ${btoa('tess:open sesame')}`)
      return socket.end(
        'HTTP/1.1 407 No\r\nProxy-Authenticate: Basic\r\nConnection: close\r\nContent-Length: 0\r\n\r\n',
      );
    tunnels.push(url);
    const onward = connect(new URL(github.url).port, '127.0.0.1').on('error', () => socket.destroy());
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(onward).pipe(socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  return { tunnels, address: `127.0.0.1:${proxy.address().port}` };
}

test('an Enterprise server with its own certificate is reached through a proxy, or past it', async () => {
  const { sprint, github, open } = await createForge({ tls: true });
  const { tunnels, address } = await startProxy(github);
  const outfile = join(sprint.root, 'client.mjs');
  await build({
    stdin: { contents: PROGRAM, resolveDir: process.cwd() },
    outfile,
    bundle: true,
    format: 'esm',
    platform: 'node',
    banner: { js: "const require = process.getBuiltinModule('module').createRequire(import.meta.url);" },
  });
  const run = async (more) => {
    const options = { cwd: sprint.dir, env: { ...sprint.env, ...more }, extendEnv: false };
    const { stdout } = await execa(process.execPath, [outfile], options);
    expect(stdout).not.toMatch(/sesame|barley/);
    return JSON.parse(stdout).map(({ kind, code }) => code ?? kind);
  };

  const HTTPS_PROXY = `tess:open%20sesame@${address}`;
  expect(await run({ HTTPS_PROXY, NO_PROXY: 'example.com,127.0.0.1' })).toEqual(['ok', 'pushed']);
  expect(tunnels).toEqual([]);
  expect(await run({ HTTPS_PROXY, NODE_EXTRA_CA_CERTS: undefined, GIT_SSL_CAINFO: undefined })).toEqual([
    'certificate',
    'certificate',
  ]);
  expect(await run({ HTTPS_PROXY: `http://tess:open-barley@${address}` })).toEqual(['proxy', 'proxy']);
  tunnels.length = 0;
  expect(await run({ HTTPS_PROXY })).toEqual(['ok', 'pushed']);
  expect(new Set(tunnels)).toEqual(new Set([sprint.env.GH_HOST]));
  expect(() => open({ env: { HTTPS_PROXY: 'http://tess:se/same@proxy' } })).toThrow(
    /^HTTPS_PROXY is not(?![\s\S]*same)/,
  );
});
