import { closeSync, existsSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { waitForLock } from 'fs-native-extensions';

export const TOOLS = fileURLToPath(new URL('../tools', import.meta.url));

/** Installs what test/tools pins, unless it is there. */
export async function installTools() {
  const { dependencies, devDependencies } = JSON.parse(readFileSync(join(TOOLS, 'package.json'), 'utf8'));
  const isInstalled = ([name, pin]) => {
    const manifest = join(TOOLS, 'node_modules', name, 'package.json');
    // The pin of an alias is `npm:name@version`.
    return existsSync(manifest) && JSON.parse(readFileSync(manifest, 'utf8')).version === pin.split('@').at(-1);
  };
  // Test files run side by side, and a second `npm ci` would remove what the first is installing.
  const lock = openSync(join(TOOLS, '.install.lock'), 'w');
  try {
    await waitForLock(lock);
    if (!Object.entries({ ...dependencies, ...devDependencies }).every(isInstalled))
      await execa('npm', ['ci', '--include=dev', '--no-audit', '--no-fund'], { cwd: TOOLS });
  } finally {
    closeSync(lock);
  }
}
