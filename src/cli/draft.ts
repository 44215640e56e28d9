import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { loadConfig } from '../config/load.ts';
import type { Json } from '../core/terms.ts';
import { packagePath } from '../installation.ts';
import { checkDraft, checkLoopName, type DraftedFile, nameFromGoal, saveDraft } from '../loop/drafted.ts';
import { loadEngineStep } from '../loop/engine-steps.ts';
import { PROJECT_LOOPS } from '../loop/folders.ts';
import { loadLoop } from '../loop/load.ts';
import { type Loop, runsTests } from '../loop/loop.ts';
import { UserError } from '../problem.ts';
import { plain, shellWord } from '../text/plain.ts';
import { findProjectDir } from '../tracker/find-layout.ts';
import { print, printJson } from './output.ts';
import { type QueryFlags, runQuery } from './query.ts';

interface Command {
  step: string;
  run: string;
}

const MANUAL_PAGES = ['steps.md', 'step-reference.md'];

export default async function draft(
  words: string[],
  options: QueryFlags & { name?: string; script?: boolean; json?: boolean },
): Promise<number> {
  const goal = words.join(' ').trim();
  if (!goal) throw new UserError({ message: 'The goal is empty.', fix: 'storyloop draft "What the loop should do"' });
  const dir = findProjectDir(process.cwd());
  if (options.script) return (await import('./draft-script.ts')).draftScript(dir, goal, options);
  if (options.name !== undefined) checkLoopName(dir, options.name);
  const config = await loadConfig(dir);
  const result = await runQuery(
    {
      step: loadEngineStep('draft'),
      input: {
        goal,
        reference: MANUAL_PAGES.map((page) => readFileSync(packagePath('docs', page), 'utf8')).join('\n'),
      },
      checkOutput: (output) => checkDraft(dir, config, filesOf(output)),
    },
    { ...options, goal },
  );
  if ('code' in result) return result.code;

  const files = filesOf(result.output);
  const name = saveDraft(dir, options.name ?? nameFromGoal(goal), files);
  const loop = loadLoop(dir, { loop: name });
  const folder = join(PROJECT_LOOPS, name);
  const names = files.map((file) => file.name);
  if (options.json) printJson({ name, folder, files: names, commands: commandsOf(loop) });
  else print(plain(describe(loop, relative(process.cwd(), join(dir, folder)), names)));
  return 0;
}

function filesOf(output: Json): DraftedFile[] {
  return (output as unknown as { files: DraftedFile[] }).files;
}

function commandsOf({ steps }: Loop): Command[] {
  return steps.flatMap(({ id, run, gate }) => {
    const checks = gate.filter(({ name }) => name === 'run').map(({ args }) => String(args));
    return [...(run === undefined ? [] : [run]), ...checks].map((line) => ({ step: id, run: line }));
  });
}

function describe(loop: Loop, folder: string, files: string[]): string {
  const commands = commandsOf(loop).map(({ step, run }) => `  ${step}: ${run.trim().replaceAll('\n', '\n    ')}`);
  if (runsTests(loop)) commands.push("  and the project's tests");
  return [
    `The draft is in ${folder}. It passes the checks of a loop, and none of it has been run.`,
    ...files.map((file) => `  ${file}`),
    '',
    commands.length > 0 ? 'It would run these commands as you, with no sandbox:' : 'It has no commands of its own.',
    ...commands,
    '',
    'Read the files, and edit what is wrong.',
    `To see its steps: storyloop plan --loop ${shellWord(loop.name)}`,
    `To approve it, run it: storyloop run --loop ${shellWord(loop.name)}`,
  ].join('\n');
}
