import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createBegunSprint, ready, UNREVIEWED } from '../rig/begun.ts';

const needs = (path) => `! test -e src/1-1-a.txt || grep -q real ${path}`;
const stub = (path) => `mkdir -p $(dirname ${path}); test -e ${path} || echo stub > ${path}`;
const remarks = async (sprint, key = '1-1-a') => ((await sprint.story(key)).remarks ?? []).map(({ text }) => text);

test.each([
  ['a folder that is only named like a by-product', 'app/logs/page.js', 'logs\n', {}],
  ['a file that the tests make if it is missing', 'data.json', '', { verify: [stub('data.json')] }],
  ['a file in an ignored folder that the tests make', 'var/data.json', 'var\n', { verify: [stub('var/a.json')] }],
  ['a file that setup makes', 'data.json', '', { setup: [stub('data.json')] }],
])('%s is tested only once the commit takes it', async (_, path, ignores, config) => {
  const verify = [...(config.verify ?? []), needs(path)];
  const sprint = await createBegunSprint({ files: { '.gitignore': ignores }, config: { ...config, verify } });
  sprint.puppet.on('dev', (call) => {
    call.work();
    if (call.attempt === 1) call.write(path, 'real\n');
    else call.sh(`git add -f ${path}`);
  });

  await sprint.exits(0, 'run', ...UNREVIEWED);

  expect(sprint.puppet.calls[1].prompt).toMatch(/the tests ran without them.*(app\/logs|data.json|var)/);
  expect(sprint.git('show', `HEAD:${path}`)).toBe('real');
});

test('what a story writes over the files of setup and the tests is named and kept, and the next story has none of it', async () => {
  const sprint = await createBegunSprint({
    board: ready('1-1-a', '1-2-b'),
    config: { jobs: 1, setup: [stub('made.json')], verify: [stub('data.json'), 'grep -q stub made.json'] },
  });
  let found = '';
  sprint.puppet.on('1-1-a dev', (call) => [call.work(), call.sh('echo real | tee made.json data.json')]);
  sprint.puppet.on('1-2-b dev', (call) => {
    found = call.read('made.json');
    call.work();
  });

  await sprint.exits(0, 'run', ...UNREVIEWED);

  const [, folder] = /^Not in the commit: data.json, made.json\. Copies are in (.*)\.$/.exec(
    (await remarks(sprint)).at(-1),
  );
  expect(readFileSync(join(folder, 'data.json'), 'utf8')).toBe('real\n');
  expect(found).toBe('stub\n');
  expect(await remarks(sprint, '1-2-b')).toEqual([]);
});

test('what the tests write is neither committed nor named, whoever runs them', async () => {
  const verify = [stub('data.json'), 'echo $$ > report.xml; echo $$ > run.log; echo $$ >> db'];
  const sprint = await createBegunSprint({ config: { setup: ['touch db'], verify } });
  sprint.puppet.on('dev', (call) => [call.work(), call.sh(`${verify[0]}; echo 1 > run.log`)]);

  await sprint.exits(0, 'run', ...UNREVIEWED);

  expect(sprint.git('ls-files', 'data.json', 'report.xml', 'run.log', 'db')).toBe('');
  expect(await remarks(sprint)).toEqual([]);
});
