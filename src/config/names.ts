import type { AgentChoice } from '../core/terms.ts';
import type { Problem } from '../problem.ts';
import { didYouMean } from '../text/suggest.ts';
import type { Config } from './config.ts';
import { CONFIG_FILE } from './defaults.ts';

// The config, the flags and the step files name each other's steps and agents. These find the names that do not exist.

/** Routes that name a step which is not among these. */
export function checkRouteSteps(config: Pick<Config, 'routes'>, stepIds: string[]): Problem[] {
  const named = new Set(config.routes.flatMap((route) => route.step ?? []));
  return unknownSteps([...named], stepIds).map((problem) => ({
    ...problem,
    file: CONFIG_FILE,
    message: `In "routes": ${problem.message}`,
  }));
}

/** Steps whose `agent` names one that the config does not have. */
export function checkStepAgents(
  config: Pick<Config, 'agents'>,
  steps: { file: string; agent?: AgentChoice[] }[],
): Problem[] {
  return steps.flatMap(({ agent = [], file }) =>
    unknownAgents(agent, Object.keys(config.agents)).map((problem) => ({ ...problem, file })),
  );
}

export function unknownSteps(ids: string[], known: string[]): Problem[] {
  return ids
    .filter((id) => !known.includes(id))
    .map((id) => ({
      message: `There is no step "${id}".${didYouMean(id, known)}`,
      fix: `Use one of ${known.join(', ')}.`,
    }));
}

export function unknownAgents(choices: AgentChoice[], known: string[]): Problem[] {
  return choices
    .filter(({ name }) => !known.includes(name))
    .map(({ name }) => ({
      message: `There is no agent "${name}".${didYouMean(name, known)}`,
      fix: `Use one of ${known.join(', ')}, or give its command under "agents" in .storyloop/config.yaml.`,
    }));
}
