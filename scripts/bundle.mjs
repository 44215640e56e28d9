import { rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import * as esbuild from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));

const programs = {
  storyloop: 'src/cli/main.ts',
  runner: 'src/attempt/runner/main.ts',
  'script-worker': 'src/workflow/sandbox/worker.ts',
  'demo-agent': 'src/demo/agent.ts',
};

/** Bundles each program apart, split so that a command loads only the code it uses. */
export async function build(outdir) {
  rmSync(outdir, { recursive: true, force: true });
  await Promise.all([
    buildPage(outdir),
    ...Object.entries(programs).map(([name, entry]) =>
      esbuild.build({
        absWorkingDir: root,
        entryPoints: { [name]: entry },
        outdir,
        chunkNames: `${name}-[hash]`,
        bundle: true,
        splitting: true,
        format: 'esm',
        platform: 'node',
        target: 'node20.19',
        external: ['fs-native-extensions'],
        banner: {
          js: "import { createRequire as __require_from } from 'node:module'; const require = __require_from(import.meta.url);",
        },
        // write-file-atomic mixes this into its temporary names.
        define: { __filename: 'import.meta.url' },
        logLevel: 'warning',
      }),
    ),
  ]);
}

/** page.js and page.css, which `storyloop ui` puts into one document. */
function buildPage(outdir) {
  return esbuild.build({
    absWorkingDir: root,
    entryPoints: [
      { in: 'src/views/page/browser/main.tsx', out: 'page' },
      { in: 'src/views/page/browser/styles/page.css', out: 'page' },
    ],
    outdir,
    tsconfig: 'tsconfig.browser.json',
    bundle: true,
    minify: true,
    target: ['chrome123', 'firefox120', 'safari17.5'],
    logLevel: 'warning',
  });
}
