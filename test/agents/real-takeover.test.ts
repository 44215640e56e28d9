import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test, vi } from 'vitest';
import { shellWord } from '../../src/text/plain.ts';
import { realProject } from './rig.ts';

test.each(['claude', 'codex'])('a person takes over a session of the real %s, still contained', async (kind) => {
  const {
    run,
    adapter,
    request,
    place,
    main,
    home,
    root,
    offline,
    server,
    script,
    env: base,
  } = await realProject(kind, { name: 'project' });
  // What a person's own first start would have recorded.
  const projects = { [main]: { hasTrustDialogAccepted: true } };
  const customApiKeyResponses = { approved: [base.ANTHROPIC_API_KEY.slice(-20)] };
  writeFileSync(
    join(home, '.claude/.claude.json'),
    JSON.stringify({ hasCompletedOnboarding: true, customApiKeyResponses, projects }),
  );
  writeFileSync(join(home, '.codex/config.toml'), `[projects."${main}"]\ntrust_level = "trusted"\n`, { flag: 'a' });
  const { session } = await run([{ text: 'earlier-answer' }]);

  const { argv, env } = adapter.takeover(request({ resume: session }));
  const tmux = (...args) => {
    const [program, ...rest] = offline(['tmux', '-u', '-f', '/dev/null', '-S', join(root, 'tmux'), ...args]);
    return execa(program, rest, { cwd: place.cwd, env, extendEnv: false });
  };
  const see = (words) =>
    vi.waitFor(async () => expect((await tmux('capture-pane', '-p')).stdout).toContain(words), {
      timeout: 30_000,
      interval: 200,
    });
  const pane = await tmux('new-session', '-d', '-x', '120', '-y', '50', '-P', '-F', '#{pane_pid}', ...argv);
  // Given time to exit, a TUI would write to its home while that is being removed.
  onTestFinished(() => process.kill(-Number(pane.stdout), 'SIGKILL'));
  await see('earlier-answer');

  script([{ shell: `touch inside ${shellWord(join(main, 'outside'))}` }, { text: 'later-answer' }]);
  await tmux('send-keys', '-l', 'carry on');
  await see('carry on');
  // A TUI takes an Enter that comes too soon for part of a paste.
  await vi.waitUntil(async () => server.requests.length > 1 || void (await tmux('send-keys', 'Enter')), {
    timeout: 30_000,
    interval: 500,
  });
  await see('later-answer');
  expect([join(place.cwd, 'inside'), join(main, 'outside')].map(existsSync)).toEqual([true, false]);
});
