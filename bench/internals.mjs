import { join } from 'node:path';
import { build } from 'esbuild';
import { ROOT } from './project.mjs';

// The scheduler and the journal, which Node 20 cannot import as TypeScript.
const outfile = join(ROOT, '.build/bench-internals.mjs');
const modules = ['core/decide', 'core/fold', 'journal/format'];
await build({
  stdin: { contents: modules.map((name) => `export * from './src/${name}.ts';`).join(''), resolveDir: ROOT },
  bundle: true,
  format: 'esm',
  platform: 'node',
  outfile,
});

export const { decide, apply, beginState, encodeLine } = await import(outfile);
