import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createDemoProject } from '../demo/create-project.ts';
import { UserError } from '../problem.ts';
import { installCommand, isOnPath } from '../system/programs.ts';
import { shellWord } from '../text/plain.ts';
import { checkTmux } from '../tmux/check.ts';
import { printerFor } from './output.ts';
import run, { type RunOptions } from './run.ts';

export default async function demo(given: string | undefined, options: RunOptions): Promise<number> {
  const problems = [
    ...(await checkTmux()),
    ...(isOnPath('git') ? [] : [{ message: 'git is not installed.', fix: installCommand('git') }]),
  ];
  if (problems.length > 0) throw new UserError(problems);
  const dir = given === undefined ? mkdtempSync(join(tmpdir(), 'moon-almanac-')) : resolve(given);
  await createDemoProject(dir);
  const say = printerFor(options);
  say(
    `A sample sprint in ${dir}\nIts agent is a script, and no model is called. git, tmux, the tests and the gates are real.\n`,
  );
  process.chdir(dir);
  const code = await run([], options);
  say(`\nLook around:\n  cd ${shellWord(dir)}\n  git log --stat\n  node moon.js 1969-07-20\n  storyloop ui`);
  return code;
}
