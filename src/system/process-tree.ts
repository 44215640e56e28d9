import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';

/** A process and all that it starts. */
export interface Tree {
  /** In the environment of each of them, so that one which leaves its parent and its group is still found. */
  mark: string;
  /** The first process's group. Leave it out once another process may have been given the number, as after a reboot. */
  group?: number;
}

interface Listed {
  pid: number;
  parent: number;
  group: number;
  /** The command line and then the environment. */
  text: string;
}

/** Our own variable rather than a path, because `ps` garbles spaces and letters outside ASCII. */
export const MARK_VARIABLE = 'STORYLOOP_TREE';
/** Between SIGTERM and SIGKILL. */
const GRACE_MS = 3000;
/** Not even SIGKILL ends another user's process, or one that is stuck in the kernel. */
const GIVE_UP_MS = GRACE_MS + 5000;
/** These daemons are spared. The first program that needs one starts it, and from then on it serves the user as well. */
const SHARED_DAEMON = /^(\S*\/)?(tmux|gpg-agent)[: ]/;
/** On a machine that is busy with builds and tests, `ps` can take many seconds. */
const PS_DEADLINE_MS = 60_000;
const PS_ARGS = [process.platform === 'darwin' ? '-axEww' : 'axeww', '-o', 'pid=,ppid=,pgid=,state=,command='];

export function newMark(): string {
  return [process.pid, Date.now(), Math.floor(Math.random() * 2 ** 48)].map((part) => part.toString(36)).join('-');
}

/** Resolves once no process of the tree is left. When there is none, it costs one `ps`. */
export async function endTree({ mark, group }: Tree): Promise<void> {
  const groups = new Set(group === undefined ? [] : [group]);
  const asked = new Set<number>();
  const start = performance.now();
  for (let pause = 5; performance.now() - start < GIVE_UP_MS; pause = Math.min(pause * 2, 200)) {
    // A hangup of our terminal also ends the `ps` that is running then.
    const listed = (await listProcesses()) ?? (await listProcesses());
    // Without a listing, as when no process can be started, the groups are all that we know.
    const targets = listed
      ? findMembers(listed, mark, groups)
      : [...groups].map((id) => -id).filter((id) => send(id, 0));
    if (targets.length === 0) return;
    for (const target of targets) {
      if (performance.now() - start > GRACE_MS) send(target, 'SIGKILL');
      else if (!asked.has(target) && send(target, 'SIGTERM')) send(target, 'SIGCONT');
      asked.add(target);
    }
    await sleep(pause);
  }
}

/** False with a `ps` that does not know our arguments, such as BusyBox's. */
export async function canListProcesses(): Promise<boolean> {
  return (await listProcesses()) !== undefined;
}

/** Whether the signal could be sent. Signal 0 only asks if the process exists. */
export function send(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

/** A tree begins in a session of its own, so any group that holds one member holds only members. It joins `groups`. */
function findMembers(listed: Listed[], mark: string, groups: Set<number>): number[] {
  const marked = new RegExp(` ${MARK_VARIABLE}=${mark}( |$)`);
  // Only a daemon that the tree started is spared with its children, since the tree itself may be running below a tmux server.
  const isDaemon = ({ pid, group, text }: Listed): boolean =>
    pid === group && !groups.has(pid) && SHARED_DAEMON.test(text) && marked.test(text);
  const spared = collect(listed, (entry, found) => isDaemon(entry) || found.has(entry.parent));
  const members = collect(listed, ({ pid, parent, group, text }, found) => {
    const belongs = !spared.has(pid) && (groups.has(group) || found.has(parent) || marked.test(text));
    if (belongs) groups.add(group);
    return belongs;
  });
  return [...members];
}

function collect(listed: Listed[], belongs: (entry: Listed, found: Set<number>) => boolean): Set<number> {
  const found = new Set<number>();
  for (let before = -1; before < found.size; ) {
    before = found.size;
    for (const entry of listed) if (!found.has(entry.pid) && belongs(entry, found)) found.add(entry.pid);
  }
  return found;
}

/** The living processes: a zombie has ended, though nobody may ever collect it. */
async function listProcesses(): Promise<Listed[] | undefined> {
  const options = {
    env: { PATH: process.env.PATH },
    extendEnv: false,
    encoding: 'latin1',
    timeout: PS_DEADLINE_MS,
    reject: false,
  } as const;
  const { failed, stdout: output } = await execa('ps', PS_ARGS, options);
  if (failed) return undefined;
  const listed = [...output.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z\s]\S* +(.*)$/gm)].map(
    ([, pid, parent, group, text = '']) => ({
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      text,
    }),
  );
  // BusyBox's `ps` may ignore the arguments, succeed, and print columns of its own.
  return listed.some(({ pid }) => pid === process.pid) ? listed : undefined;
}
