import { expect } from 'vitest';
import { findForge } from '../../src/forge/find.ts';
import { openGitHub } from '../../src/forge/github/open.ts';
import { findToken } from '../../src/forge/github/token.ts';
import { hostOnGitHub } from '../rig/github/github.ts';
import { createSprint } from '../rig/sprint.ts';

export const BRANCH = 'storyloop/sprint';
export const WANTED = { key: 'run-1', branch: BRANCH, base: 'main', title: 'Epic 1', body: 'The report', draft: true };
export const AFTER_GRACE = { since: 0 };

/** A project on the stand-in, whose branch has one commit, and a forge for it. `open` makes another, as after a restart. */
export async function createForge(options) {
  const sprint = await createSprint();
  const github = await hostOnGitHub(sprint, options);
  const { env } = sprint;
  const site = await findForge(sprint.dir, env);
  const token = await findToken(site, env);
  const open = ({ timing, ...more } = {}) =>
    openGitHub(site, token, {
      env,
      secrets: ['hunter2-hunter2'],
      roots: [sprint.top],
      timing: { retryMs: 1, paced: false, ...timing },
      ...more,
    });
  if (github.head !== github.base) github.head.git('update-ref', 'refs/heads/main', github.base.tip('main'));
  const commit = github.head.commit(BRANCH, { 'story.txt': 'one\n' });
  return { sprint, github, site, token, commit, open, forge: open() };
}

/** The same, with pull request 1 open. */
export async function createPull(options) {
  const made = await createForge(options);
  await value(made.forge.ensurePull(WANTED));
  return made;
}

export async function value(call) {
  const result = await call;
  expect(result.kind, result.message).toBe('ok');
  return result.value;
}
