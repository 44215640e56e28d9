import { join } from 'node:path';
import { build } from 'esbuild';
import { ROOT } from './project.mjs';

// The scheduler and the journal, which Node 20 cannot import as TypeScript.
const outfile = join(ROOT, '.build/bench-internals.mjs');
const modules = ['core/decide', 'core/fold', 'journal/format', 'journal/read', 'journal/write'];
await build({
  stdin: { contents: modules.map((name) => `export * from './src/${name}.ts';`).join(''), resolveDir: ROOT },
  bundle: true,
  format: 'esm',
  platform: 'node',
  banner: { js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);" },
  define: { __filename: 'import.meta.url' },
  outfile,
});

export const { decide, apply, beginState, encodeLine, createJournal, openJournal, readJournal } = await import(outfile);
