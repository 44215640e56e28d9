import { join, relative } from 'node:path';
import { loadConfig } from '../config/load.ts';
import { ejectStep } from '../loop/eject.ts';
import { collecting } from '../problem.ts';
import { oneLine } from '../text/plain.ts';
import { findLayout, findProjectDir } from '../tracker/find-layout.ts';
import { print, printJson } from './output.ts';

export default async function eject(step: string, { loop, json }: { loop?: string; json?: boolean }): Promise<void> {
  const dir = findProjectDir(process.cwd());
  // The board only helps to choose the loop, so a project may do without one.
  const layout = await collecting([], async () => findLayout(dir, await loadConfig(dir)));
  const file = ejectStep(dir, step, { loop, tracker: layout?.tracker });
  if (json) printJson({ step, file });
  else {
    print(oneLine(`Wrote ${relative(process.cwd(), join(dir, file))}. New runs use it in place of the built-in step.`));
    print('Edit it, and check it with: storyloop plan\nDelete it to go back.');
  }
}
