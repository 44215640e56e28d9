import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { chromium } from 'playwright-core';

/** The system's Chromium, or the one that CHROMIUM names. */
export function launchChromium() {
  const executablePath =
    process.env.CHROMIUM ?? execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' });
  return chromium.launch({ executablePath: executablePath.trim() });
}

/** Starts `storyloop ui` from the bundle `cli`, and gives its address and its process. */
export async function startUi(cli, { cwd, env, args = [] }) {
  const child = spawn(process.execPath, [cli, 'ui', '--json', ...args], {
    cwd,
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const [line] = await Promise.race([once(createInterface({ input: child.stdout }), 'line'), once(child, 'exit')]);
  if (!String(line).includes('"url"')) throw new Error('storyloop ui did not start.');
  return { url: JSON.parse(line).url, child };
}
