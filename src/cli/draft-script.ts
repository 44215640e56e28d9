import { readFileSync } from 'node:fs';
import { relative } from 'node:path';
import { loadConfig } from '../config/load.ts';
import type { Json } from '../core/terms.ts';
import { packagePath } from '../installation.ts';
import { nameFromGoal } from '../loop/drafted.ts';
import { loadEngineStep } from '../loop/engine-steps.ts';
import { plain, shellWord } from '../text/plain.ts';
import { checkDraftedScript, freeScriptName, saveScript } from '../workflow/drafted.ts';
import { print, printJson } from './output.ts';
import type { QueryFlags } from './query.ts';
import { runQuery } from './query.ts';
export async function draftScript(
  dir: string,
  goal: string,
  options: QueryFlags & { name?: string; json?: boolean },
): Promise<number> {
  const name = freeScriptName(dir, options.name, nameFromGoal(goal));
  const config = await loadConfig(dir);
  const result = await runQuery(
    {
      // Routes for `draft` hold for both kinds.
      step: { ...loadEngineStep('draft-script'), id: 'draft' },
      input: { goal, name, reference: readFileSync(packagePath('docs', 'workflow-scripts.md'), 'utf8') },
      checkOutput: (output) => checkDraftedScript(dir, config, name, scriptOf(output)),
    },
    { ...options, goal },
  );
  if ('code' in result) return result.code;

  const file = saveScript(dir, name, scriptOf(result.output));
  const lines = [
    `The draft is in ${relative(process.cwd(), file)}. It passes the checks of a script, and none of it has been run.`,
    '',
    'Read it, and edit what is wrong.',
    `To approve it, run it: storyloop workflow ${shellWord(name)}`,
  ];
  if (options.json) printJson({ name, file: relative(dir, file) });
  else print(plain(lines.join('\n')));
  return 0;
}

function scriptOf(output: Json): string {
  return (output as { script: string }).script;
}
