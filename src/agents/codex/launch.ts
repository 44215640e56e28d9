import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentRequest, Launch } from '../adapter.ts';
import { homeOf, launchEnvironment } from '../environment.ts';
import { ask } from '../probe.ts';
import { asksForSkills, listSkills } from '../skills.ts';
import { containment } from './containment.ts';
import { codexHome } from './home.ts';
import { shellEnvironment } from './shell-environment.ts';
import { isStrictSchema } from './strict-schema.ts';

export function launchCodex(request: AgentRequest): Launch {
  const { settings, resume, env, model, outputSchema } = request;
  return {
    argv: [
      ...settings.command,
      'exec',
      '--json',
      ...sessionArguments(request),
      ...asArguments(unattended(request)),
      ...schemaArguments(request),
      ...(resume ? ['resume', resume.id] : []),
      '-',
    ],
    env: launchEnvironment(request),
    reader: {
      kind: 'codex',
      options: {
        home: codexHome(env),
        since: Date.now(),
        before: resume?.totals ?? null,
        price: settings.price ?? null,
        model: model ?? null,
        structured: outputSchema !== undefined,
      },
    },
  };
}

export function takeOverCodex(request: AgentRequest): Pick<Launch, 'argv' | 'env'> {
  const { settings, resume } = request;
  // Without the flag, the TUI starts a daemon that outlives it. Older versions have neither, and refuse the flag.
  const hasDaemon = ask([...settings.command, '--help'], request.env).stdout.includes('--no-daemon');
  const argv = [
    ...settings.command,
    ...(resume ? ['resume', resume.id] : []),
    ...(hasDaemon ? ['--no-daemon'] : []),
    ...sessionArguments(request),
  ];
  return { argv, env: launchEnvironment(request) };
}

function sessionArguments(request: AgentRequest): string[] {
  const { model, effort } = request;
  const overrides = [
    ...containment(request),
    ...shellEnvironment(request),
    // A login shell would reset PATH.
    'allow_login_shell=false',
    // Otherwise Codex waits for a lost network for ever, and no fallback gets its turn.
    'features.unbounded_connection_retries=false',
    ...(effort ? [`model_reasoning_effort=${JSON.stringify(effort)}`] : []),
  ];
  return [...asArguments(overrides), ...(model ? ['--model', model] : [])];
}

/** Leaves out of each request what an unattended step has no use for. A skill that a prompt names as `$name` is still loaded. */
function unattended(request: AgentRequest): string[] {
  const { place, env } = request;
  const homes = [place.cwd, place.worktree, homeOf(env)].flatMap((folder) => [
    join(folder, '.agents'),
    join(folder, '.codex'),
  ]);
  const { hasOthers } = listSkills([...homes, codexHome(env)].map((home) => join(home, 'skills')));
  return [
    'tools.experimental_request_user_input.enabled=false',
    ...(hasOthers || asksForSkills(request) ? [] : ['skills.include_instructions=false']),
  ];
}

function asArguments(overrides: string[]): string[] {
  return overrides.flatMap((override) => ['-c', override]);
}

function schemaArguments({ outputSchema, place }: AgentRequest): string[] {
  if (!isStrictSchema(outputSchema)) return [];
  const file = join(place.tmp, 'output-schema.json');
  writeFileSync(file, JSON.stringify(outputSchema));
  return ['--output-schema', file];
}
