import { expect, test } from 'vitest';
import { createBegunSprint, UNREVIEWED } from '../rig/begun.ts';

const KEY = 'sk-kite-0123456789';
const CONFIG = '.storyloop/config.yaml';

async function parkedSprint() {
  const sprint = await createBegunSprint({
    // Git does not ignore the file, so only storyloop keeps it out of the commit.
    config: { verify: ['test ! -e src/1-1-a.txt || cat local.ini'] },
  });
  sprint.puppet.on('dev', (call) => call.block('Where is local.ini?'));
  await sprint.exits(3, 'run', ...UNREVIEWED);
  sprint.write('local.ini', `PAY_KEY=${KEY}\n`);
  const config = sprint.read(CONFIG);
  return { sprint, setCopy: (value) => sprint.write(CONFIG, `${config}copy: ${value}\n`) };
}

test('a file that is named in copy during a run reaches the agent and the checks on resume, as a secret', async () => {
  const { sprint, setCopy } = await parkedSprint();
  setCopy('[local.ini]');
  sprint.puppet.on('dev', (call) => [call.print(call.read('local.ini')), call.work()]);

  expect((await sprint.exits(2, 'answer', '1.1', 'Use', KEY)).stderr).toContain('say where PAY_KEY is');
  await sprint.exits(0, 'retry', '1.1');
  expect((await sprint.exits(0, 'resume')).stdout).toContain('the run also copies local.ini');

  expect(sprint.puppet.calls).toHaveLength(2);
  expect((await sprint.exits(0, 'logs', '1.1')).stdout).toContain('PAY_KEY=[masked]');
  expect(sprint.git('log', '--all', '-p')).not.toContain(KEY);
});

test('a path outside the repository is refused and not kept, and a config that cannot be read is only noted', async () => {
  const { sprint, setCopy } = await parkedSprint();
  setCopy('[../outside]');
  expect((await sprint.exits(2, 'resume')).stderr).toContain('not a path in the repository');
  setCopy('[');
  expect((await sprint.exits(3, 'resume')).stdout).toContain('"copy" was not read again');
});
