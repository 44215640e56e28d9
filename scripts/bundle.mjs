import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import * as esbuild from 'esbuild';

const PROGRAMS = {
  runner: 'src/attempt/runner/main.ts',
  'script-worker': 'src/workflow/sandbox/worker.ts',
  'demo-agent': 'src/demo/agent.ts',
};

/** The commands that people and scripts wait on, in bundles of their own. `all` serves the rest. */
const COMMAND_BUNDLES = {
  status: ['--help', '--version', 'status', 'wait', 'logs', 'completion'],
  plan: ['plan'],
  all: [],
};

/** Large, and required only where a step has a schema, so every other start is spared reading them. */
const APART = { ajv: 'ajv', 'ajv/dist/2020.js': 'ajv-2020' };

const LEAN_LIBRARIES = {
  name: 'lean-libraries',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^ajv/ }, ({ path }) => APART[path] && { path: `./${APART[path]}.cjs`, external: true });
    // gray-matter only splits files for us. Its own parsers are a second YAML library, and `eval`.
    onLoad({ filter: /gray-matter\/lib\/engines\.js$/ }, () => ({ contents: 'module.exports = {};' }));
  },
};

const COMMON = {
  absWorkingDir: fileURLToPath(new URL('..', import.meta.url)),
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  // Names are kept, so that a stack trace can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  logLevel: 'warning',
};

export async function build(outdir) {
  rmSync(outdir, { recursive: true, force: true });
  await Promise.all([
    buildPage(outdir),
    buildPrograms(outdir),
    buildApart(outdir),
    ...Object.entries(COMMAND_BUNDLES).map(([name, commands]) =>
      buildCommands(join(outdir, `cli-${name}.cjs`), commands),
    ),
  ]);
}

function buildPrograms(outdir) {
  const bundleOf = Object.entries(COMMAND_BUNDLES).flatMap(([name, commands]) => commands.map((each) => [each, name]));
  return esbuild.build({
    ...COMMON,
    entryPoints: { storyloop: 'src/cli/launcher.ts', ...PROGRAMS },
    outdir,
    format: 'esm',
    define: { BUNDLE_OF: JSON.stringify(Object.fromEntries(bundleOf)) },
  });
}

function buildApart(outdir) {
  const entryPoints = Object.entries(APART).map(([library, out]) => ({ in: library, out }));
  return esbuild.build({ ...COMMON, entryPoints, outdir, format: 'cjs', outExtension: { '.js': '.cjs' } });
}

/** One function for the launcher to call, and its bytecode. */
async function buildCommands(outfile, commands) {
  const leaveOutOthers = {
    name: 'leave-out-other-commands',
    setup: ({ onResolve }) =>
      onResolve({ filter: /^\.\.?\/[\w-]+\.ts$/ }, ({ path, importer }) => {
        const isOther =
          path.startsWith('../') && importer.includes('/src/cli/commands/') && !commands.includes(path.slice(3, -3));
        return isOther || path === './infer.ts' ? { path, external: true } : undefined;
      }),
  };
  await esbuild.build({
    ...COMMON,
    entryPoints: ['src/cli/main.ts'],
    outfile,
    format: 'cjs',
    // A script that is run through node:vm cannot use import().
    supported: { 'dynamic-import': false },
    banner: { js: '(function (require, __url) { "use strict";' },
    footer: { js: '})' },
    // write-file-atomic mixes `__filename` into its temporary names.
    define: { 'import.meta.url': '__url', __filename: '__url' },
    plugins: [LEAN_LIBRARIES, ...(commands.length > 0 ? [leaveOutOthers] : [])],
  });
  // V8 would leave each function for its first call, and so out of the cache.
  setFlagsFromString('--no-lazy');
  const script = new Script(readFileSync(outfile, 'utf8'), { filename: outfile });
  setFlagsFromString('--lazy');
  writeFileSync(`${outfile}.v8`, script.createCachedData());
}

/** page.js and page.css, which `storyloop ui` puts into one document. */
function buildPage(outdir) {
  return esbuild.build({
    absWorkingDir: COMMON.absWorkingDir,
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
