import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { defaultConfig } from '../../src/config/defaults.ts';
import { validateJson } from '../../src/text/json-schema.ts';
import { planCall } from '../../src/workflow/call.ts';
import { driveScript } from '../../src/workflow/drive.ts';
import { parseScript } from '../../src/workflow/parse.ts';

/** Runs an example script, whose calls are answered by `answer(prompt)`. Each answer must fit its call's schema. */
async function runExample(name, args, answer) {
  const [waiting, prompts, misfits] = [[], [], []];
  const host = {
    async call({ realm, id, prompt, options }) {
      await planCall({ type: 'agent', realm, id, prompt, options }, defaultConfig(), '.');
      if (prompt.startsWith('Write') && options.agentType) misfits.push(prompt);
      const value = answer(prompt);
      if (options.schema) misfits.push(...(await validateJson(options.schema, value)));
      prompts.push(prompt);
      waiting.push({ realm, id, value });
    },
    nextAnswer: async () => waiting.shift(),
    clearTimers() {},
    say() {},
    tokens: () => ({ total: null, spent: 0 }),
  };
  const script = parseScript(readFileSync(join('examples/scripts', name), 'utf8'), name);
  const { value, error } = await driveScript(script, args, host, {
    signal: new AbortController().signal,
    program: join(process.env.STORYLOOP_TEST_DIST, 'script-worker.js'),
    busyMs: 100_000,
  });
  expect([error, misfits]).toEqual([undefined, []]);
  return { result: value, prompts };
}

test('the bug hunt goes on until two rounds add nothing, and keeps what most refuters could not refute', async () => {
  const [real, imagined] = [1, 2].map((line) => ({ file: 'a.js', line, claim: `claim ${line}` }));

  const { result, prompts } = await runExample('find-bugs.js', undefined, (prompt) => {
    if (prompt.startsWith('Round')) return { bugs: prompt.startsWith('Round 1') ? [real] : [real, imagined] };
    return { refuted: prompt.includes('claim 2') !== prompt.includes('reading the tests'), why: '' };
  });

  expect(result).toEqual({ confirmed: [real], refuted: [imagined], undecided: [], exhausted: true });
  expect(prompts).toHaveLength(4 * 3 + 2 * 3);
});

test('the panel ranks rival designs, and the best is written up', async () => {
  const { result, prompts } = await runExample('design-panel.js', { problem: 'Sync' }, (prompt) => {
    if (prompt.startsWith('Propose')) return prompt.includes('operate') ? 'A queue' : 'A cron job';
    if (prompt.startsWith('Score')) return { score: prompt.includes('A queue') ? 9 : 4, why: '' };
    return 'Written.';
  });

  expect(result.ranking).toMatchObject([{ stance: 'the easiest to operate', total: 27 }, { total: 12 }, { total: 12 }]);
  expect(prompts.at(-1)).toMatch(/^Write docs\/design.md/);
  expect(/"design":"(.*?)"/.exec(prompts.at(-1))[1]).toBe('A queue');
});
