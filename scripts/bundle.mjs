import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import * as esbuild from 'esbuild';

const ROOT = fileURLToPath(new URL('..', import.meta.url));

const PROGRAMS = {
  storyloop: 'src/cli/main.ts',
  runner: 'src/runner/main.ts',
  'script-worker': 'src/workflow/sandbox/worker.ts',
  'demo-agent': 'src/demo/agent.ts',
};

/** gray-matter only splits files for us. Its own parsers are a second YAML library, and `eval`. */
const NO_MATTER_ENGINES = {
  name: 'no-matter-engines',
  setup: ({ onLoad }) =>
    onLoad({ filter: /gray-matter\/lib\/engines\.js$/ }, () => ({ contents: 'module.exports = {};' })),
};

/** The CommonJS libraries in an ES module bundle still need `__filename`, and `require` for Node's own modules. */
const COMMONJS_GLOBALS = 'const require = process.getBuiltinModule, __filename = import.meta.filename;';

export async function build(outdir) {
  rmSync(outdir, { recursive: true, force: true });
  await Promise.all([...Object.entries(PROGRAMS).map((program) => buildProgram(program, outdir)), buildPage(outdir)]);
  cpSync(join(ROOT, 'src/verify/reporters/hooks'), join(outdir, 'hooks'), { recursive: true });
  cpSync(join(ROOT, 'src/verify/python/layer-scripts'), join(outdir, 'layer-scripts'), { recursive: true });
}

/** The code is split at each `import()`, so a command loads only what it uses. */
function buildProgram([name, source], outdir) {
  return esbuild.build({
    absWorkingDir: ROOT,
    entryPoints: { [name]: source },
    outdir,
    bundle: true,
    splitting: true,
    // V8 keeps the source in its heap, and lets that grow to four times what is live. Names stay, for stack traces.
    minifyWhitespace: true,
    lineLimit: 200,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    banner: { js: COMMONJS_GLOBALS },
    plugins: [NO_MATTER_ENGINES],
    logLevel: 'warning',
  });
}

/** page.js and page.css, which `storyloop ui` puts into one document. */
function buildPage(outdir) {
  return esbuild.build({
    absWorkingDir: ROOT,
    entryPoints: [
      { in: 'src/page/browser/main.tsx', out: 'page' },
      { in: 'src/page/browser/styles/page.css', out: 'page' },
    ],
    outdir,
    tsconfig: 'tsconfig.browser.json',
    bundle: true,
    minify: true,
    target: ['chrome123', 'firefox120', 'safari17.5'],
    logLevel: 'warning',
  });
}
