import type { AgentSettings } from '../config/config.ts';
import { UserError } from '../problem.ts';
import type { Adapter, ReaderSpec, StreamReader } from './adapter.ts';
import { claude } from './claude/claude.ts';
import { codex } from './codex/codex.ts';
import { command } from './command/command.ts';

// The runner in each pane loads this file, so nothing under agents/ imports a library.
const ADAPTERS = new Map<string, Adapter>(Object.entries({ claude, codex, command }));

export function adapterFor(settings: AgentSettings): Adapter {
  return ofKind(settings.kind);
}

export function createReader(spec: ReaderSpec): StreamReader {
  return ofKind(spec.kind).reader(spec.options);
}

function ofKind(kind: string): Adapter {
  const adapter = ADAPTERS.get(kind);
  if (adapter) return adapter;
  throw new UserError({
    message: `"${kind}" is not a kind of agent.`,
    fix: `Use one of ${[...ADAPTERS.keys()].join(', ')} in .storyloop/config.yaml.`,
  });
}
