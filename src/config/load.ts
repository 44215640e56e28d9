import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readInput } from '../limits.ts';
import { UserError } from '../problem.ts';
import type { Config } from './config.ts';
import { CONFIG_FILE, defaultConfig } from './defaults.ts';

/** The project's config, or the defaults if it has none. Bad input throws one UserError with every problem. */
export async function loadConfig(projectDir: string): Promise<Config> {
  const misnamed = CONFIG_FILE.replace(/yaml$/, 'yml');
  if (existsSync(join(projectDir, misnamed))) {
    throw new UserError({
      file: misnamed,
      message: `The config is read only from ${CONFIG_FILE}.`,
      fix: `Move these settings to ${CONFIG_FILE} and delete this file.`,
    });
  }
  const path = join(projectDir, CONFIG_FILE);
  if (!existsSync(path)) return defaultConfig();
  const { parseConfig } = await import('./parse.ts');
  return parseConfig(readInput(path, 'config'), projectDir);
}
