import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../adapter.ts';
import { homeOf } from '../environment.ts';

export function codexHome(env: Environment): string {
  return env.CODEX_HOME || join(homeOf(env), '.codex');
}

/** The text of the user's and the system's settings, and of any in `projects`. Codex itself reports a file that it cannot read. */
export function configText(env: Environment, projects: string[] = []): string {
  const folders = [codexHome(env), '/etc/codex', ...projects.map((project) => join(project, '.codex'))];
  const read = (folder: string): string => {
    try {
      return readFileSync(join(folder, 'config.toml'), 'utf8');
    } catch {
      return '';
    }
  };
  return folders.map(read).join('\n');
}
