import { mkdirSync, mkdtempSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { withReporter } from '../../../src/verify/reporters/reporters.ts';
import { removeFolder } from '../../rig/remove.ts';
import { TOOLS } from '../../rig/tools.ts';

/** A folder of files, in which commands run with and without the reporters. A file that is not text is JSON. */
export function project(files, variables = {}) {
  const root = mkdtempSync(join(tmpdir(), 'storyloop-reporters-'));
  onTestFinished(() => removeFolder(root));
  const cwd = join(root, 'my project');
  mkdirSync(cwd);
  symlinkSync(join(TOOLS, 'node_modules'), join(root, 'node_modules'));
  const write = (more) => {
    for (const [path, content] of Object.entries(more)) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true });
      writeFileSync(join(cwd, path), typeof content === 'string' ? content : JSON.stringify(content), { mode: 0o755 });
    }
  };
  write(files);
  const { PATH, HOME } = process.env;
  const env = { PATH: `${root}/node_modules/.bin:${PATH}`, HOME, CI: 'true', NO_COLOR: '1', ...variables };
  const shell = async (line, added = {}) => {
    const options = { cwd, env: { ...env, ...added }, extendEnv: false, stdin: 'ignore', all: true, reject: false };
    const { exitCode, all } = await execa('sh', ['-c', line], options);
    return { exitCode, output: all };
  };
  return {
    cwd,
    write,
    plain: shell,
    files: () => readdirSync(cwd, { recursive: true }).sort(),
    async run(line) {
      const scratch = mkdtempSync(join(root, "it's scratch "));
      const reporting = withReporter(line, { cwd, scratch, env });
      return { ...(await shell(reporting.run, reporting.env)), results: reporting.read() };
    },
  };
}

/** Times differ from run to run. */
export const withoutNumbers = (output) => output.replace(/\d+(\.\d+)?(m?s)?/g, 'N');
