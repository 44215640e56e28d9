import { join } from 'node:path';
import { adapterFor } from '../agents/adapters.ts';
import type { Config } from '../config/config.ts';
import type { RunPlan } from '../core/run-plan.ts';
import { git, splitNul } from '../git/git.ts';
import type { Repository } from '../git/repository.ts';
import type { Problem } from '../problem.ts';
import { readIfPresent } from '../system/read-file.ts';
import { type CopiedFiles, isEnvFile } from '../worktree/copied-files.ts';
import type { Workspace } from '../worktree/workspace.ts';
import { findLogins } from './logins.ts';

const LOCAL_DATABASE =
  /\b(?:postgres(?:ql)?|mysql|mariadb|mongodb|redis)(?:\+\w+)?:\/\/(?:[^\s@/]{0,200}@)?(?:localhost|127\.0\.0\.1)\b|^\w{0,40}(?:DB|DATABASE|PG|POSTGRES|MYSQL|REDIS)_?HOST\s?=\s?["']?(?:localhost|127\.0\.0\.1)\b/im;
const COMPOSED_DATABASE =
  /^[ \t]{0,20}image:[ \t]{0,5}["']?(?:[\w.-]{1,50}\/){0,3}(?:postgres|postgis|mysql|mariadb|mongo|redis)\b/m;
const COMPOSE_FILES = ['compose.yaml', 'compose.yml', 'docker-compose.yaml', 'docker-compose.yml'];

/** What may well go wrong, and need not. */
export async function findWarnings(
  workspace: Workspace,
  plan: Omit<RunPlan, 'id'>,
  agents: string[],
): Promise<Problem[]> {
  const { run, repo, copied } = workspace;
  const envFiles = await ignoredEnvFiles(run.projectDir);
  return [
    ...uncopied(envFiles, repo, copied),
    ...unreachableDatabase(run.projectDir, workspace.config, agents, envFiles),
    ...uncounted(workspace.config, plan, agents),
    ...(plan.settings.budget.weekly === undefined ? [] : withoutWeek(workspace.config, agents)),
  ];
}

export async function ignoredEnvFiles(projectDir: string): Promise<string[]> {
  const list = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory', '--'];
  const found = await git(projectDir, [...list, ':(glob).env*', ':(glob)*/.env*', ':(glob)*/*/.env*']);
  return splitNul(found).filter((path) => isEnvFile(path) && !path.endsWith('/'));
}

export function uncopied(envFiles: string[], { prefix }: Repository, copied: CopiedFiles): Problem[] {
  const files = envFiles.filter((path) => !copied.files.includes(prefix + path));
  if (files.length === 0) return [];
  return [
    {
      message: `Worktrees will not have ${files.join(', ')}, which git ignores.`,
      fix: `If the tests need it, add to .storyloop/config.yaml: copy: ${JSON.stringify(files)}`,
    },
  ];
}

function unreachableDatabase(
  projectDir: string,
  config: Pick<Config, 'agents'>,
  agents: string[],
  envFiles: string[],
): Problem[] {
  const name = agents.find((each) => {
    const settings = config.agents[each];
    return settings?.sandbox && !adapterFor(settings).sandbox?.reachesLocalhost;
  });
  if (name === undefined) return [];
  const mentions = (pattern: RegExp) => (path: string) =>
    pattern.test(readIfPresent(join(projectDir, path))?.toString() ?? '');
  const file =
    [...envFiles, '.env.test', '.env.example'].find(mentions(LOCAL_DATABASE)) ??
    COMPOSE_FILES.find(mentions(COMPOSED_DATABASE));
  if (file === undefined) return [];
  return [
    {
      file,
      message: `The project seems to use a local database, which the sandbox of ${name} cannot reach. storyloop's own test runs can.`,
      fix: `If the agent must run those tests itself, use Codex, or add to .storyloop/config.yaml: agents: { ${name}: { sandbox: false } }`,
    },
  ];
}

function uncounted(config: Pick<Config, 'agents'>, plan: Omit<RunPlan, 'id'>, agents: string[]): Problem[] {
  const isCapped = [plan.settings.budget, plan.storyBudget].some(
    ({ usd, tokens }) => usd !== undefined || tokens !== undefined,
  );
  return agents
    .filter((name) => isCapped && config.agents[name] && !adapterFor(config.agents[name]).countsUsage)
    .map((name) => ({
      message: `${name} reports no usage, so a cap in dollars or tokens does not count it.`,
      fix: 'Add a cap on time, such as --budget 8h',
    }));
}

/** The agents that we know beforehand will report no weekly allowance. The views name any others. */
function withoutWeek(config: Pick<Config, 'agents'>, agents: string[]): Problem[] {
  const metered = findLogins(config, agents).filter(({ subscription }) => subscription === false);
  const isSilent = (name: string): boolean => {
    const settings = config.agents[name];
    if (!settings) return false;
    return (
      !adapterFor(settings).countsUsage ||
      settings.mode === 'interactive' ||
      metered.some(({ agent }) => agent === name)
    );
  };
  return agents.filter(isSilent).map((name) => ({
    message: `${name} does not report a weekly allowance, so a budget in percent does not hold for it.`,
    fix: 'Add another cap, such as --budget 8h. Only a subscription of Claude or Codex in headless mode reports one.',
  }));
}

export function noBrowserInSandbox(config: Pick<Config, 'agents'>, agents: string[]): Problem[] {
  const confined = agents.filter((name) => config.agents[name]?.sandbox && adapterFor(config.agents[name]).sandbox);
  if (process.platform !== 'darwin' || confined.length === 0) return [];
  return [
    {
      message: `On macOS, Chromium cannot start in the sandbox of ${confined.join(' or ')}, so agents cannot run browser tests. storyloop's own test runs can.`,
      fix: `If they must, add to .storyloop/config.yaml: agents: { ${confined.map((name) => `${name}: { sandbox: false }`).join(', ')} }`,
    },
  ];
}
