import { join } from 'node:path';
import { execa } from 'execa';
import stringWidth from 'string-width';
import { expect, onTestFinished, test } from 'vitest';
import { cliPath, createSprint, until } from '../rig/sprint.ts';
import { HOSTILE } from '../views/runs.ts';

/** Runs storyloop in an 80 by 24 terminal, on a tmux server that stands for the user's own. */
async function openTerminal(sprint, name, args, variables = {}) {
  const env = { ...sprint.env, ...variables };
  const tmux = async (...words) =>
    (await execa('tmux', ['-u', '-f', '/dev/null', '-S', join(sprint.root, name), ...words], { env, extendEnv: false }))
      .stdout;
  const command = ['sh', '-c', '"$@"; echo "exit $?"; exec cat', 'sh', process.execPath, cliPath(), ...args];
  await tmux('new-session', '-d', '-x', '80', '-y', '24', '-c', sprint.dir, ...command);
  onTestFinished(() => tmux('kill-server'));
  const screen = (...flags) => tmux('capture-pane', '-p', ...flags);
  return { tmux, screen, shows: (text) => until(async () => expect(await screen()).toMatch(text)) };
}

test('the live view holds 200 stories, wide and hostile text, and a resize', async () => {
  const keys = Array.from({ length: 200 }, (_, at) => `1-${at + 1}-買い物かごを表示する画面`);
  const sprint = await createSprint({
    board: { 'epic-1': 'backlog', ...Object.fromEntries(keys.map((key) => [key, 'backlog'])) },
    needs: Object.fromEntries(keys.map((key) => [key, []])),
    config: { jobs: 2 },
  });
  const held = [sprint.puppet.hold('create'), sprint.puppet.hold('create')];
  const { tmux, screen, shows } = await openTerminal(sprint, 'run', ['run']);
  const [first, second] = await Promise.all(held);
  first.print(`${'編集中 '.repeat(40)}\n`);
  second.print(`${HOSTILE} ${'and so on '.repeat(9)}\n`);
  await shows(/編集中/);
  await shows(/<script>/);

  for (const [columns, rows] of [
    [80, 24],
    [50, 12],
    [180, 30],
    [80, 24],
  ]) {
    await tmux('resize-window', '-x', String(columns), '-y', String(rows));
    await until(async () => {
      const text = await screen();
      expect(text.match(/0\/200 stories/g)).toHaveLength(1);
      const active = text.split('\n').filter((line) => line.startsWith('●'));
      expect(active).toHaveLength(2);
      for (const line of active) expect(line).toMatch(/…$/);
      expect(Math.max(...active.map((line) => stringWidth(line)))).toBe(columns);
      if (columns === 180) expect(text).toContain('$(touch pwned) `touch pwned` #(touch pwned) #{pane_id}');
    });
  }
  expect(await screen('-e')).toContain('\u001b[36m');
  expect(await tmux('display-message', '-p', '#{pane_title}')).not.toContain('owned');
  expect(sprint.exists('pwned')).toBe(false);

  const watcher = await openTerminal(sprint, 'watch', ['status', '--watch'], { NO_COLOR: '1' });
  await watcher.shows(/編集中/);
  expect(await watcher.screen('-e')).not.toContain('\u001b');
  const attached = await openTerminal(sprint, 'attach', ['attach', first.story]);
  await attached.shows(/編集中 編集中[\s\S]*Leave: Ctrl-b d/);

  await sprint.exits(0, 'stop');
  await shows(/Next: storyloop resume\nexit 130/);
  await watcher.shows(/Next: storyloop resume\nexit 0/);
  expect(await watcher.screen('-S', '-')).not.toContain('●');
});
