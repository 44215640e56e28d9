import { execFileSync } from 'node:child_process';

/** Every process but the zombies, which only wait for a parent that may never ask. */
export function listProcesses() {
  const listed = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,stat=,args='], {
    encoding: 'utf8',
    maxBuffer: 1 << 26,
  });
  return [...listed.matchAll(/^\s*(\d+)\s+(\d+)\s+([^Z\s]\S*)\s+(.*)$/gm)].map(([, pid, parent, , command]) => ({
    pid: Number(pid),
    parent: Number(parent),
    command,
  }));
}

export const isAlive = (pid) => listProcesses().some((each) => each.pid === pid);

/** These processes and all that descend from them. */
export function withDescendants(pids) {
  const all = listProcesses();
  const found = new Set(pids);
  for (const pid of found) for (const each of all) if (each.parent === pid) found.add(each.pid);
  return [...found];
}
