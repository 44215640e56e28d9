import type { Config } from '../config/config.ts';
import { unknownAgents } from '../config/names.ts';
import type { Problem } from '../problem.ts';
import { UserError } from '../problem.ts';
import { findAgentType } from './agent-type.ts';
import type { Script } from './parse.ts';
/** The agents and agent types that a script's text names and that this project does not have. */
export function checkCalls({ calls, file }: Script, { agents }: Pick<Config, 'agents'>, projectDir: string): Problem[] {
  return calls.flatMap(({ agent, agentType, line }) => {
    const found = unknownAgents(agent ? [{ name: agent }] : [], Object.keys(agents));
    try {
      findAgentType(agentType, projectDir);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      found.push(...error.problems);
    }
    return found.map((problem) => (problem.file ? problem : { ...problem, file, line }));
  });
}
