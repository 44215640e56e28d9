import { createServer } from 'node:net';
import { pauseFor } from '../system/pause.ts';

/** Stands for a port whose number the output does not give, as Python's does not. */
export const UNNAMED_PORT = 0;

const BUSY = /EADDRINUSE|(?<!e-?mail )address already in use|port (?:\d+ )?(?:is |was )?already (?:in use|allocated)/i;
const ADDRESS = /EADDRINUSE|listen|bind|port/i;
const PORT = /(?::|\bport |', )(\d{2,5})\b(?![.:]\d)/i;
const LOOK_EVERY_MS = 500;

/** The ports that a command's output says were taken. */
export function busyPortsIn(output: string): number[] {
  const lines = output.split('\n').filter((line) => BUSY.test(line));
  const ports = lines
    .map((line) => Number(PORT.exec(line.slice(Math.max(0, line.search(ADDRESS))))?.[1]))
    .filter((port) => port > 0 && port < 65_536);
  return lines.length > 0 && ports.length === 0 ? [UNNAMED_PORT] : [...new Set(ports)];
}

/** Returns whether the port came free in time. */
export async function waitForPort(port: number, timeoutMs: number, signal: AbortSignal | undefined): Promise<boolean> {
  for (let waited = 0; await isTaken(port); waited += LOOK_EVERY_MS) {
    if (waited >= timeoutMs || signal?.aborted) return false;
    await pauseFor(LOOK_EVERY_MS, signal);
  }
  return true;
}

async function isTaken(port: number): Promise<boolean> {
  const cannotBind = (host: string): Promise<boolean> =>
    new Promise((answer) => {
      const server = createServer().on('error', ({ code }: NodeJS.ErrnoException) => answer(code === 'EADDRINUSE'));
      server.listen(port, host, () => server.close(() => answer(false)));
    });
  // macOS lets a socket take one address while another listens on all of them, so each is tried.
  for (const host of ['127.0.0.1', '::1', '0.0.0.0', '::']) if (await cannotBind(host)) return true;
  return false;
}
