import { cp, mkdir, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { git } from '../git/git.ts';
import { packagePath, programPath } from '../installation.ts';
import { UserError } from '../problem.ts';

/** Makes the sample project in a new or empty folder, as a git repository with one commit. */
export async function createDemoProject(dir: string): Promise<void> {
  await claimFolder(dir);
  await cp(packagePath('demo', 'project'), dir, { recursive: true });
  await mkdir(join(dir, '.storyloop'));
  await writeFile(join(dir, '.storyloop', 'config.yaml'), config());
  await commitAll(dir);
}

async function claimFolder(dir: string): Promise<void> {
  const fix = 'Name a new or empty folder that you can write to: storyloop demo <dir>';
  const entries = await mkdir(dir, { recursive: true })
    .then(() => readdir(dir))
    .catch((error: Error) => {
      throw new UserError({ file: dir, message: `The demo's folder cannot be made (${error.message}).`, fix });
    });
  if (entries.length > 0) throw new UserError({ file: dir, message: 'This folder is not empty.', fix });
}

function config(): string {
  return `# The demo's agent is a script that replays prepared work. It calls no model.
agents:
  scripted:
    command: ${JSON.stringify([process.execPath, programPath('demo-agent')])}
routes:
  - use: [scripted]
setup: []
verify: [node --test]
`;
}

async function commitAll(dir: string): Promise<void> {
  await git(dir, ['init', '--initial-branch=main']);
  // The stories' commits need these too, on a machine with no identity or with a signing key that asks for a passphrase.
  await git(dir, ['config', 'user.name', 'storyloop demo']);
  await git(dir, ['config', 'user.email', 'demo@storyloop.invalid']);
  await git(dir, ['config', 'commit.gpgSign', 'false']);
  await git(dir, ['add', '--all', '--force']);
  await git(dir, ['commit', '--message', 'chore: plan the moon almanac']);
}
