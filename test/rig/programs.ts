import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const USUAL = ['git', 'tmux', 'sh', 'bash', 'env', 'ps', 'npm', 'cat', 'dirname', 'tail', 'grep'];

/** Leaves a sprint only the usual programs, so that what else this machine has makes no difference. */
export function limitPrograms(sprint, { without = [], stubs = [] } = {}) {
  const bin = join(sprint.root, 'bin');
  mkdirSync(bin);
  symlinkSync(process.execPath, join(bin, 'node'));
  for (const name of USUAL.filter((each) => !without.includes(each))) {
    const path = process.env.PATH.split(delimiter)
      .map((dir) => join(dir, name))
      .find(existsSync);
    if (path) symlinkSync(path, join(bin, name));
  }
  for (const name of stubs) writeFileSync(join(bin, name), '#!/bin/sh\n', { mode: 0o755 });
  sprint.env.PATH = bin;
}
