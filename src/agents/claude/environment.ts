import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readIfPresent } from '../../system/read-file.ts';
import type { AgentRequest, Environment } from '../adapter.ts';
import { launchEnvironment } from '../environment.ts';
import { hasStrayKey, withoutKey } from './login.ts';
import { hasSettingsFromStory } from './protected-files.ts';

/** A socket's path has about 100 bytes, and socat gives punctuation in it a meaning. */
const FIT_FOR_SOCKETS = /^[\w./-]{1,60}$/;

export function claudeEnvironment(request: AgentRequest): Environment {
  const { effort, place, settings } = request;
  const env = launchEnvironment(request);
  return {
    ...(hasStrayKey(settings, env) ? keyForCommandsOnly(env, place.tmp) : env),
    // The sandbox makes its sockets in TMPDIR. The commands in it get a folder under CLAUDE_CODE_TMPDIR instead.
    ...(settings.sandbox && !FIT_FOR_SOCKETS.test(place.tmp) && { TMPDIR: '/tmp' }),
    CLAUDE_CODE_TMPDIR: place.tmp,
    ...(hasSettingsFromStory(place) && { CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: '1' }),
    // This variable beats the flag.
    ...(effort && { CLAUDE_CODE_EFFORT_LEVEL: effort }),
  };
}

/** The key may be there for the project's own tests. Claude runs CLAUDE_ENV_FILE before each command, and that gives it back. */
function keyForCommandsOnly(env: Environment, tmp: string): Environment {
  const script = join(tmp, '.claude-env');
  const usersOwn = (env.CLAUDE_ENV_FILE && readIfPresent(env.CLAUDE_ENV_FILE)) || '';
  writeFileSync(script, `export ANTHROPIC_API_KEY="$STORYLOOP_PROJECT_API_KEY"\n${usersOwn}`, { mode: 0o600 });
  return { ...withoutKey(env), STORYLOOP_PROJECT_API_KEY: env.ANTHROPIC_API_KEY ?? '', CLAUDE_ENV_FILE: script };
}
