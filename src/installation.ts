import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const bundleDir = dirname(fileURLToPath(import.meta.url));

/** A file that ships in the package, such as `steps/base`. */
export function packagePath(...parts: string[]): string {
  let root = bundleDir;
  while (!existsSync(join(root, 'package.json')) && root !== dirname(root)) root = dirname(root);
  return join(root, ...parts);
}

/** One of the bundled programs, to be run with `process.execPath`. */
export function programPath(name: 'storyloop' | 'runner' | 'script-worker' | 'demo-agent'): string {
  return join(bundleDir, `${name}.js`);
}
