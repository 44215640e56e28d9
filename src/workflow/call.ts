import { adapterFor } from '../agents/adapters.ts';
import type { Config } from '../config/config.ts';
import { unknownAgents } from '../config/names.ts';
import type { TaskPlan } from '../core/run-plan.ts';
import type { Json } from '../core/terms.ts';
import { UserError } from '../problem.ts';
import { sha256 } from '../text/hash.ts';
import { validateJson } from '../text/json-schema.ts';
import { oneLine } from '../text/plain.ts';
import { findAgentType } from './agent-type.ts';
import { CALL_FLOWS } from './loop.ts';
import type { Asked } from './sandbox/protocol.ts';

/** What a script has asked for in one `agent()`. It is stored as `TaskPlan.call`. */
export type Call = { prompt: string; schema?: Json; isolated?: boolean; agentType?: string; phase?: string };

const LONGEST_TITLE = 80;

/** The task for one `agent()`. Its key is the same for calls that ask the same thing, whatever their labels. */
export async function planCall(
  asked: Asked & { type: 'agent' },
  { agents }: Pick<Config, 'agents'>,
  projectDir: string,
): Promise<TaskPlan> {
  const { prompt } = asked;
  if (typeof prompt !== 'string' || prompt.trim() === '') refuse('its prompt', 'text', prompt);
  const given = asked.options ?? {};
  if (typeof given !== 'object' || Array.isArray(given)) refuse('its options', 'an object', given);
  const text = (option: string): string | undefined => {
    const value = given[option] ?? '';
    if (typeof value !== 'string') refuse(`\`${option}\``, 'text', value);
    return value === '' || (option === 'model' && value === 'inherit') ? undefined : value;
  };
  const [name, isolation, agentType] = ['agent', 'isolation', 'agentType'].map(text);
  const type = findAgentType(agentType, projectDir);
  const [model = type.model, effort = type.effort] = ['model', 'effort'].map(text);
  if (isolation !== undefined && isolation !== 'worktree') refuse('`isolation`', "'worktree'", isolation);
  const unknown = name === undefined ? [] : unknownAgents([{ name }], Object.keys(agents));
  if (unknown.length > 0) throw new UserError(unknown);
  const schema = given.schema ?? undefined;
  // This throws for an invalid schema, before an agent is paid to fit it.
  if (schema !== undefined) validateJson(schema, null);

  const call: Call = { prompt, schema, isolated: isolation || type.isolated ? true : undefined, agentType };
  // Scripts written for Claude Code name its models, and a route may send their calls elsewhere.
  const isPaired = name !== undefined && text('model') !== undefined;
  const modelFor = Object.entries(agents).filter(([each, settings]) =>
    isPaired ? each === name : model !== undefined && adapterFor(settings).knowsModel(model, settings),
  );
  return {
    key: `call-${sha256(JSON.stringify([call, name, model, effort], inKeyOrder)).slice(0, 10)}`,
    kind: 'call',
    title: oneLine(String(given.label ?? prompt).slice(0, 10 * LONGEST_TITLE)).slice(0, LONGEST_TITLE),
    flow: schema === undefined ? CALL_FLOWS.text : CALL_FLOWS.structured,
    needs: [],
    choice: { name, model, effort, modelFor: model === undefined ? undefined : modelFor.map(([each]) => each) },
    call: { ...call, phase: given.phase ? String(given.phase) : asked.phase } as Json,
  };
}

function inKeyOrder(_key: string, value: Json): Json {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

function refuse(what: string, wanted: string, got: Json | undefined): never {
  throw new UserError({
    message: `agent() wants ${wanted} as ${what}, and got ${JSON.stringify(got)?.slice(0, 80)}.`,
    fix: "Call it as agent('the prompt', { label, phase, schema, agent, model, effort, isolation }).",
  });
}
