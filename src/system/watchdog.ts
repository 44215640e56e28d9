import type { Socket } from 'node:net';
import type { Options } from 'execa';
import { execa } from 'execa';

/**
 * Starts a shell that cleans up after this process, even after kill -9. The shell keeps the last line written to the
 * returned socket. When this process ends, it runs Node with `nodeArgs`, unless that line is empty. `nodeArgs` is shell
 * text, in which the line is `$last` and `args` start at `$1`.
 */
export function startWatchdog(
  nodeArgs: string,
  args: string[],
  options: Pick<Options, 'cwd' | 'env' | 'extendEnv'> = {},
): Socket | undefined {
  const script = `last=; while read -r line; do last=$line; done; [ -z "$last" ] || exec "$0" ${nodeArgs}`;
  const shell = execa('/bin/sh', ['-c', script, process.execPath, ...args], {
    ...options,
    stdout: 'ignore',
    stderr: 'ignore',
    reject: false,
    detached: true,
  });
  shell.unref();
  return (shell.stdin as Socket | undefined)?.on('error', () => {}).unref();
}
