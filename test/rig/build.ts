import { rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { build } from '../../scripts/bundle.mjs';

// Each test run has its own bundle, so that a rebuild cannot change the files under a running test.
export default async function setup() {
  const outdir = resolve('.build', String(process.pid));
  await build(outdir);
  process.env.STORYLOOP_TEST_DIST = outdir;
  return () => rmSync(outdir, { recursive: true, force: true });
}
