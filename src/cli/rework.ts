import type { RunPaths } from '../journal/paths.ts';
import { checkoutInputs } from '../launch/checkout-inputs.ts';
import { joinRun, prepareRework } from '../launch/rework.ts';
import { outliveTerminal } from './control-run.ts';
import { forPerson, print, printJson } from './output.ts';
import { type RunOptions, start } from './run.ts';

export default async function rework(story: string, words: string[], options: RunOptions): Promise<number> {
  outliveTerminal();
  const prepared = await prepareRework(process.cwd(), story, words.join(' '), options);
  if ('ready' in prepared) return start(prepared.ready, options, undefined, await checkoutInputs(prepared.ready, []));
  await joinRun(prepared.joins, prepared.task);
  return reportJoined(prepared.joins, prepared.task.key, options);
}

function reportJoined(run: RunPaths, task: string, { json }: RunOptions): number {
  if (json) printJson({ run: run.id, state: 'running', joined: task });
  else print(forPerson(`${task} has joined run ${run.id}, which is going. Follow it with: storyloop status --watch`));
  return 0;
}
