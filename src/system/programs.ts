import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';

const INSTALLERS = {
  'apt-get': 'apt-get install -y',
  dnf: 'dnf install -y',
  pacman: 'pacman -S',
  zypper: 'zypper install',
  apk: 'apk add',
};

export function isOnPath(program: string): boolean {
  return (process.env.PATH ?? '').split(delimiter).some((dir) => isExecutable(join(dir, program)));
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
    return true;
  } catch {
    return false;
  }
}
