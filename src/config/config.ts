import type { Budget, Route } from '../core/terms.ts';

export interface AgentSettings {
  /** The adapter: `claude`, `codex`, or `command` for any other CLI. */
  kind: string;
  /** The program and its first arguments. */
  command: string[];
  sandbox: boolean;
  mcp: boolean;
  mode: 'headless' | 'interactive';
  /** More folders that the sandbox lets the agent write. */
  writable: string[];
  /** Dollars per million tokens, where the CLI gives tokens but no dollars. */
  price?: { input: number; cached: number; output: number };
}

export type Notifier = { kind: 'desktop' } | { kind: 'command'; command: string } | { kind: 'webhook'; url: string };

/** `.storyloop/config.yaml` with its defaults filled in. A run stores this. */
export interface Config {
  jobs: number;
  board?: string;
  epics?: string[];
  /** Undefined means detected. */
  setup?: string[];
  verify?: string[];
  /** How many worktrees may run their tests at once. */
  verifyJobs: number;
  verifyTimeoutMs: number;
  /** How long an agent may be silent. */
  stallMs: number;
  copy: string[];
  routes: Route[];
  /** Always has `claude` and `codex`. */
  agents: Record<string, AgentSettings>;
  budget: Budget;
  storyBudget: Budget;
  notify: Notifier[];
}
