import { posix } from 'node:path';
import { shellWord } from '../../../text/plain.ts';
import { defaults, type Ecosystem } from '../ecosystem.ts';
import { fieldsOf } from '../manifests.ts';
import { foldersWith, nearest, present } from '../project.ts';
import { candidatesByName } from '../script-names.ts';
import { denoConfig } from '../scripts/deno-tasks.ts';
import { isDenos } from './node-install.ts';

export const deno: Ecosystem = {
  manifests: /^deno\.(jsonc?|lock)$/,
  detect(project) {
    // Beside another manager's package.json, a deno.json only describes the package for JSR.
    const all = [...foldersWith(project, /^deno\.jsonc?$/)].filter(
      (dir) => !project.has(dir, 'package.json') || isDenos(project, dir),
    );
    const workspaces = new Set(all.filter((dir) => denoConfig(project, dir).workspace));
    return all.map((dir) => {
      const config = denoConfig(project, dir);
      const inputs = present(project, dir, ['deno.json', 'deno.jsonc', 'deno.lock', 'package.json']);
      if (nearest(dir, workspaces)) return { dir, inputs };
      const tasks = candidatesByName(
        dir,
        Object.keys(fieldsOf(config.tasks)),
        (name) => `deno task ${shellWord(name)}`,
      );
      const builtIn = ['deno test --allow-all', 'lint' in config && 'deno lint', 'fmt' in config && 'deno fmt --check'];
      return {
        dir,
        ...(project.has(dir, 'deno.lock') && {
          setup: 'deno install --frozen',
          inputs,
          installed: [posix.join(dir, 'node_modules')],
        }),
        candidates: [...tasks, ...defaults(dir, builtIn)],
      };
    });
  },
  testCommandText: (_name, text) => (text.match(/"test[\w:-]*" *:.*/g) ?? []).join('\n'),
};
