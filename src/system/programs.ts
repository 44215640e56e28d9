import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';

const INSTALLERS = {
  'apt-get': 'apt-get install -y',
  dnf: 'dnf install -y',
  pacman: 'pacman -S',
  zypper: 'zypper install',
  apk: 'apk add',
};

/** Whether a shell would find the program: by its path if it has a slash, or else on PATH. */
export function isOnPath(program: string, env: NodeJS.ProcessEnv = process.env): boolean {
  const folders = program.includes('/') ? ['.'] : (env.PATH ?? '').split(delimiter);
  return folders.some((folder) => isExecutable(resolve(folder, program)));
}

/** The command that installs a system package on this machine. */
export function installCommand(name: string): string {
  if (process.platform === 'darwin') return `brew install ${name}`;
  const found = Object.entries(INSTALLERS).find(([manager]) => isOnPath(manager));
  return `${process.getuid?.() === 0 ? '' : 'sudo '}${found?.[1] ?? INSTALLERS['apt-get']} ${name}`;
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
