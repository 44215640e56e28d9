import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentRequest, Launch } from '../adapter.ts';
import { launchEnvironment } from '../environment.ts';
import { containment } from './containment.ts';
import { codexHome } from './home.ts';
import { isStrictSchema } from './strict-schema.ts';

export function launchCodex(request: AgentRequest): Launch {
  const { settings, resume, env, model, outputSchema } = request;
  return {
    argv: [
      ...settings.command,
      'exec',
      '--json',
      ...sessionArguments(request),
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
  // Without the flag, the TUI starts a daemon that outlives it.
  const argv = [
    ...settings.command,
    ...(resume ? ['resume', resume.id] : []),
    '--no-daemon',
    ...sessionArguments(request),
  ];
  return { argv, env: launchEnvironment(request) };
}

function sessionArguments(request: AgentRequest): string[] {
  const { model, effort } = request;
  const overrides = [
    ...containment(request),
    // A login shell would reset PATH.
    'allow_login_shell=false',
    // Otherwise Codex waits for a lost network for ever, and no fallback gets its turn.
    'features.unbounded_connection_retries=false',
    ...(effort ? [`model_reasoning_effort=${JSON.stringify(effort)}`] : []),
  ];
  return [...overrides.flatMap((override) => ['-c', override]), ...(model ? ['--model', model] : [])];
}

function schemaArguments({ outputSchema, place }: AgentRequest): string[] {
  if (!isStrictSchema(outputSchema)) return [];
  const file = join(place.tmp, 'output-schema.json');
  writeFileSync(file, JSON.stringify(outputSchema));
  return ['--output-schema', file];
}
