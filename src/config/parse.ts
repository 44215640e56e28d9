import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { BUILT_IN_AGENTS, ofKind } from '../agents/adapters.ts';
import type { AgentSettings } from '../agents/settings.ts';
import type { Budget, Route } from '../core/terms.ts';
import { type Problem, UserError } from '../problem.ts';
import { readEachField } from '../text/fields.ts';
import { readYaml } from '../text/yaml.ts';
import { readChoices } from './choice.ts';
import type { Config } from './config.ts';
import { CONFIG_FILE, defaultAgent, defaultConfig } from './defaults.ts';
import { unknownAgents } from './names.ts';
import { type AgentFields, CONFIG_FIELDS, type RouteFields } from './schema.ts';

type Report = (key: string, problem: Problem) => void;

const TEXT_KEYS = ['pr_base', 'story', 'epic', 'step', 'model', 'command', 'setup', 'verify', 'add', 'drop'];

export function parseConfig(source: string, projectDir: string): Config {
  const yaml = readYaml(source, CONFIG_FILE, { textKeys: TEXT_KEYS });
  const problems: Problem[] = [];
  const reportAt =
    (...path: PropertyKey[]): Report =>
    (key, problem) =>
      problems.push({ ...problem, file: CONFIG_FILE, line: yaml.lineOf([...path, key]) });
  const input = withoutEmptyKeys(yaml.value ?? {});
  const given = readEachField(CONFIG_FIELDS, input, yaml, problems);
  const defaults = defaultConfig();

  const agents = { ...defaults.agents };
  for (const [name, settings] of Object.entries(given.agents ?? {})) {
    agents[name] = toAgent(name, settings, projectDir, reportAt('agents', name));
  }
  // An agent whose settings are wrong is still a known name.
  const known = Object.keys({ ...agents, ...(isMapping(input) && isMapping(input.agents) ? input.agents : {}) });
  const routes = (given.routes ?? []).map((route, index) => toRoute(route, known, reportAt('routes', index)));
  if (problems.length > 0) throw new UserError(problems.sort((a, b) => (a.line ?? 0) - (b.line ?? 0)));

  const { jobs, infer, ahead, board, epics, setup, verify, copy, notify } = given;
  return {
    ...defaults,
    ...defined({ jobs, infer, ahead, board, epics, setup, verify, copy, notify }),
    ...defined({
      verifyJobs: given.verify_jobs,
      verifyBeside: given.verify_beside,
      verifyTimeoutMs: given.verify_timeout,
      stallMs: given.stall,
      lean: given.lean,
    }),
    routes,
    agents,
    budget: toBudget(given.budget),
    storyBudget: toBudget(given.budget?.story),
    pr: {
      ...defaults.pr,
      ...defined({
        always: given.pr,
        base: given.pr_base,
        rounds: given.ci_rounds,
        timeoutMs: given.ci_timeout,
        graceMs: given.ci_grace,
      }),
    },
  };
}

function toAgent(name: string, given: AgentFields, projectDir: string, report: Report): AgentSettings {
  const { kind = BUILT_IN_AGENTS.includes(name) ? name : 'command', command, sandbox, mcp, mode, price } = given;
  const adapter = ofKind(kind);
  if (!/^[\p{L}\p{N}][\p{L}\p{N}_.-]*$/u.test(name)) {
    report('', { message: `"${name}" cannot be an agent's name.`, fix: 'Use letters, digits, dots and dashes.' });
  }
  if (!adapter.program && command === undefined) {
    report('command', {
      message: `The agent "${name}" has no command.`,
      fix: `Add "command: [${name}]", or "kind:" with one of ${BUILT_IN_AGENTS.join(', ')}.`,
    });
  }
  if (sandbox && !adapter.sandbox) {
    report('sandbox', {
      message: `storyloop has no sandbox for "${name}".`,
      fix: `Remove "sandbox", and put that CLI's own sandbox flag in its command.`,
    });
  }
  if (mode === 'interactive' && !adapter.watchTui) {
    report('mode', { message: 'Only Claude has an interactive mode.', fix: 'Remove "mode" from this agent.' });
  }
  return {
    ...defaultAgent(kind),
    ...defined({
      sandbox,
      mcp,
      mode,
      command: typeof command === 'string' ? splitWords(command) : command,
      writable: given.writable?.map((path) => resolve(projectDir, path.replace(/^~(?=\/|$)/, homedir))),
      price: price && { ...price, cached: price.cached ?? price.input },
    }),
  };
}

function toRoute({ use, model, effort, epic, ...conditions }: RouteFields, known: string[], report: Report): Route {
  const choices = use.flatMap(readChoices);
  for (const problem of unknownAgents(choices, known)) report('use', problem);
  if (model && choices[0]?.model) {
    report('model', { message: 'The route names a model both here and in "use".', fix: 'Keep one of them.' });
  }
  return {
    ...conditions,
    ...defined({ epic: epic?.map((id) => id.replace(/^epic[- ]/i, '')) }),
    // A model belongs to one CLI, so the fallbacks do not inherit it.
    use: choices.map((choice, index) => ({ ...choice, ...defined({ effort, model: index ? undefined : model }) })),
  };
}

function toBudget({ usd, tokens, time, weekly }: Omit<Budget, 'ms'> & { time?: number } = {}): Budget {
  return defined({ usd, tokens, ms: time, weekly });
}

function splitWords(line: string): string[] {
  const words = line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
}

/** A section or agent whose entries are all commented out is absent. Any other blank, such as a cap, is an error. */
function withoutEmptyKeys(value: unknown): unknown {
  if (!isMapping(value)) return value;
  const entries = Object.entries(value).filter(([, inner]) => inner !== null);
  return Object.fromEntries(entries.map(([key, inner]) => [key, key === 'agents' ? withoutEmptyKeys(inner) : inner]));
}

function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function defined<Values extends object>(values: Values): { [Key in keyof Values]?: NonNullable<Values[Key]> } {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined)) as object;
}
