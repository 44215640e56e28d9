import type { AgentSettings, Config } from './config.ts';

export const CONFIG_FILE = '.storyloop/config.yaml';

/** The agents that have an adapter of their own, and need no config. */
export const BUILT_IN_AGENTS = ['claude', 'codex'];

const HALF_AN_HOUR = 30 * 60_000;

export function defaultConfig(): Config {
  return {
    jobs: 4,
    verifyJobs: 1,
    verifyTimeoutMs: HALF_AN_HOUR,
    stallMs: HALF_AN_HOUR,
    copy: [],
    routes: [],
    agents: Object.fromEntries(BUILT_IN_AGENTS.map((name) => [name, defaultAgent(name)])),
    budget: {},
    storyBudget: {},
    notify: [],
  };
}

export function defaultAgent(kind: string): AgentSettings {
  return { kind, command: [kind], sandbox: BUILT_IN_AGENTS.includes(kind), mcp: false, mode: 'headless', writable: [] };
}
