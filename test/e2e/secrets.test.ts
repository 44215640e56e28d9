import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { createBegunSprint, UNREVIEWED } from '../rig/begun.ts';
import { createSprint } from '../rig/sprint.ts';
import { scriptOf } from '../workflow/rig.ts';

const KEY = 'sk-kite-0123456789';
const env = { MY_API_KEY: KEY };
const runFilesWith = (sprint, text) =>
  globSync('**', { cwd: sprint.runDir(), absolute: true, ignore: ['artifacts', 'kept'] }).filter((file) =>
    readFileSync(file, 'utf8').includes(text),
  );

test('a story that writes a known secret into a new file or an old one is sent back', async () => {
  const paths = ['conf.js', 'old.js'];
  const sprint = await createBegunSprint({ env, files: { 'old.js': '' } });
  sprint.puppet.on('dev', (call) => {
    call.work();
    for (const path of paths) call.write(path, call.attempt === 1 ? `key = '${KEY}'` : 'key');
  });

  await sprint.exits(0, 'run', ...UNREVIEWED);

  const { prompt } = sprint.puppet.calls[1];
  for (const path of paths) expect(prompt).toContain(`${path} holds the value of a secret`);
  expect(prompt).not.toContain(KEY);
  expect(sprint.git('log', '-p')).not.toContain(KEY);
});

test('a value that the repository has already is no secret to guard', async () => {
  const sprint = await createBegunSprint({
    env,
    files: { '.gitignore': '.env\n', '.env.example': 'A_KEY=change-me-1\n', '.env': 'A_KEY=change-me-1\n', old: KEY },
    config: { copy: ['.env'] },
  });
  sprint.puppet.on('dev', (call) => [call.work(), call.write('new', 'change-me-1'), call.write('old', `${KEY}\n2`)]);

  await sprint.exits(0, 'run', ...UNREVIEWED);

  expect(sprint.puppet.calls).toHaveLength(1);
});

test("a secret in a task's text is in no output or record, not even in part, and the task still counts", async () => {
  const sprint = await createSprint({ env, files: { '.gitignore': '_bmad-output\n' } });
  const tasks = `- [ ] Register ${KEY} there (deferred: needs ${KEY})\n- [ ] ${'x'.repeat(485)} ${KEY} (deferred: no)\n`;
  sprint.puppet.on('create', (call) => [call.work(), call.editStory((story) => story + tasks)]);
  sprint.puppet.on('dev', (call) => {
    call.editStory((story) => story.replace(tasks, ''));
    call.work();
    if (call.attempt > 1) call.editStory((story) => story + tasks);
  });

  const { all } = await sprint.exits(0, 'run');

  expect(sprint.puppet.calls[2].prompt).toMatch(/A task was deleted.*Register \[masked\] there/);
  expect(all).toContain('Register [masked] there');
  expect(runFilesWith(sprint, KEY.slice(0, 10))).toEqual([]);
});

test("passwords and the secrets in agents' settings are masked", async () => {
  const sprint = await createSprint({ env: { DB_PASSWORD: 'correcthorse' } });
  sprint.write('.mcp.json', JSON.stringify({ mcpServers: { a: { headers: { Authorization: 'Bearer tok-11111' } } } }));
  sprint.write('.claude/settings.local.json', JSON.stringify({ env: { A_TOKEN: 'tok-22222' } }));
  sprint.puppet.on('create', (call) => call.block('Is it correcthorse, tok-11111 or tok-22222?'));

  await sprint.exits(3, 'run');

  expect((await sprint.story('1-1-a')).reason).toContain('Is it [masked], [masked] or [masked]?');
});

test.each([
  ['--note', ['run', '--note', `Use ${KEY}`]],
  ['--args', ['workflow', 'probe.js', '--args', JSON.stringify({ key: KEY })]],
  ['The goal', ['draft', `Call the service with ${KEY}`]],
])('%s is refused if it holds a secret', async (what, args) => {
  const sprint = await createSprint({ env, files: { 'probe.js': scriptOf("await agent('a')") } });

  const { all } = await sprint.exits(2, ...args);

  expect(all).toContain(`${what} holds the secret in MY_API_KEY`);
  expect(all).not.toContain(KEY);
  expect(sprint.exists('.storyloop/runs')).toBe(false);
});

test('an answer with a secret is refused, and one with a committed sample reaches the agent as typed', async () => {
  const sprint = await createBegunSprint({
    subfolder: 'app',
    files: {
      '.gitignore': '.env\n',
      '../README.md': 'Log in with change-me-1\n',
      '.env': `A_KEY=change-me-1\nPAY_KEY=${KEY}\n`,
    },
    config: { copy: ['.env'] },
    env: { SHIP_TOKEN: 'only-where-it-began-1' },
  });
  sprint.puppet.on('dev', (call) => (sprint.puppet.calls.length === 1 ? call.block('Which key?') : call.work()));
  await sprint.exits(3, 'run', ...UNREVIEWED);

  expect((await sprint.exits(2, 'answer', '1.1', 'Use', KEY)).stderr).toContain('say where PAY_KEY is');
  delete sprint.env.SHIP_TOKEN;
  expect((await sprint.exits(2, 'answer', '1.1', 'Use only-where-it-began-1.')).stderr).toContain('SHIP_TOKEN');
  await sprint.exits(0, 'answer', '1.1', 'Use change-me-1');
  await sprint.exits(0, 'resume');

  expect(sprint.puppet.calls[1].prompt).toContain('Use change-me-1');
  expect(runFilesWith(sprint, KEY)).toEqual([]);
});
