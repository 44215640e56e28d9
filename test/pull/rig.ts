import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { hostOnGitHub } from '../rig/github/github.ts';
import { readyForDev } from '../rig/real-sprint.ts';
import { createSprint } from '../rig/sprint.ts';

export const verdict = (text) => (call) => call.write(join(call.env.STORYLOOP_TMP, 'review.md'), text);

/** A sprint on the stand-in for GitHub, which starts at dev. Its reviewer approves all that is done for the pull request. */
export async function sprintOnGitHub({ config = {}, hosting = {}, ...options } = {}) {
  const sprint = await createSprint({ ...readyForDev('1-1-a'), ...options, config: { ci_grace: '1s', ...config } });
  const github = await hostOnGitHub(sprint, hosting);
  sprint.puppet.on('pr-review', verdict('approved'));
  return { sprint, github, puppet: sprint.puppet };
}

export const pullOf = async (sprint) => (await sprint.status()).pullRequest;
export const callsOf = (puppet, step) => puppet.calls.filter((call) => call.step === step);

/** The files under a folder that have this text. */
export function filesWith(dir, text) {
  return readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((path) => readFileSync(path).includes(text));
}
