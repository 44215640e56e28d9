// The real `claude` and `codex`, from test/tools, against a scripted model. Nothing of the machine's reaches them:
// no variable, no login and, where the system has network namespaces, no network but the way to the model.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream';
import { onTestFinished } from 'vitest';
import { startModelServer } from './model-server.ts';
import { removeFolder } from './remove.ts';
import { installTools, TOOLS } from './tools.ts';

const SYSTEM_PATH = '/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin:/opt/homebrew/bin';
const DUMMY_KEY = 'dummy-key-for-the-scripted-model';
const IS_ROOT = process.getuid() === 0;

/**
 * Call it inside a test; all is removed when that ends. Start programs with `offline(argv)` and `env` alone
 * (`extendEnv: false`). What they start, a tmux server too, shares their network. `root` is a scratch folder.
 * `subscription` logs Claude in with a dummy token instead of a key, which usage limits need.
 */
export async function realAgents(script, { subscription = false } = {}) {
  await installTools();
  // Codex makes no helper programs in a home under the system's temporary folder.
  const root = realpathSync(mkdtempSync('/var/tmp/sl-'));
  onTestFinished(() => removeFolder(root));
  const server = await startModelServer(script);
  onTestFinished(() => server.close());

  const home = join(root, 'home');
  const bin = join(root, 'bin');
  for (const folder of [bin, join(root, 'tmp'), join(home, '.claude'), join(home, '.codex')])
    mkdirSync(folder, { recursive: true });
  symlinkSync(process.execPath, join(bin, 'node'));
  symlinkSync(join(dirname(process.execPath), 'npm'), join(bin, 'npm'));
  writeFileSync(
    join(home, '.gitconfig'),
    '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n',
  );
  writeFileSync(join(home, '.codex/config.toml'), codexConfig(server.url));
  const env = {
    HOME: home,
    PATH: [join(TOOLS, 'node_modules/.bin'), bin, SYSTEM_PATH].join(':'),
    TMPDIR: join(root, 'tmp'),
    TMUX_TMPDIR: join(root, 'tmp'),
    LANG: 'C.UTF-8',
    SHELL: '/bin/bash',
    CLAUDE_CONFIG_DIR: join(home, '.claude'),
    ANTHROPIC_BASE_URL: server.url,
    [subscription ? 'CLAUDE_CODE_OAUTH_TOKEN' : 'ANTHROPIC_API_KEY']: DUMMY_KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_MAX_RETRIES: '2',
    DISABLE_AUTOUPDATER: '1',
    CODEX_HOME: join(home, '.codex'),
    MOCK_API_KEY: DUMMY_KEY,
  };
  const enter = await privateNetwork(root, server.port);
  return { root, home, env, server, isolated: enter.length > 0, offline: (argv) => [...enter, ...argv] };
}

/** The words that start a program in a network whose only way out leads, through a Unix socket, to the model. */
async function privateNetwork(root, port) {
  const unshare = IS_ROOT ? ['--net'] : ['--net', '--user', '--map-current-user', '--keep-caps'];
  const options = { env: { PATH: SYSTEM_PATH } };
  if (spawnSync('unshare', [...unshare, 'ip', 'link', 'set', 'lo', 'up'], options).status !== 0) return [];

  const socket = join(root, 'model.sock');
  const outside = createServer((client) => pipeline(client, connect(port, '127.0.0.1'), client, () => {}));
  await once(outside.listen(socket), 'listening');
  const relay = `
    const net = require('node:net');
    require('node:child_process').execSync('ip link set lo up');
    net.createServer((client) => require('node:stream').pipeline(client, net.connect(${JSON.stringify(socket)}), client, () => {}))
      .listen(${port}, '127.0.0.1', () => console.log('ready'));
    process.stdin.on('end', () => process.exit()).resume();`;
  const inside = spawn('unshare', [...unshare, process.execPath, '-e', relay], options);
  onTestFinished(() => {
    inside.kill();
    outside.close();
  });
  await once(inside.stdout, 'data');
  return ['nsenter', `--target=${inside.pid}`, '--net', ...(IS_ROOT ? [] : ['--user', '--preserve-credentials']), '--'];
}

function codexConfig(url) {
  return `model_provider = "mock"
check_for_update_on_startup = false
[analytics]
enabled = false
[features]
plugins = false
apps = false
[model_providers.mock]
name = "mock"
base_url = "${url}/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"
request_max_retries = 1
stream_max_retries = 1
`;
}
