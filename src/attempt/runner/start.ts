import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { send } from '../../system/process-tree.ts';
import { privateSocketPath } from '../../system/socket.ts';
import { openHiddenWindow, type Pane } from '../../tmux/windows.ts';

/** A runner that waits for an assignment. It exits if the connection closes while it has none. */
export interface Runner {
  pane: Pane;
  connection: Socket;
  /** Its window is among those that a user sees. */
  revealed?: boolean;
  attemptsMade: number;
}

/** They keep the runner's memory small under a flood of output. */
const NODE_FLAGS = [
  '--max-semi-space-size=1',
  '--no-opt',
  '--no-sparkplug',
  '--optimize-for-size',
  '--single-threaded',
  '--expose-gc',
];
const CHECK_MS = 250;
const MOST_CHECKS = 240;

/** Starts a runner in a hidden window. Undefined if it ends, or hangs, before it has connected. */
export async function startRunner(socket: string, program: string): Promise<Runner | undefined> {
  const address = privateSocketPath();
  const server = createServer().listen(address);
  let timer: NodeJS.Timeout | undefined;
  try {
    await once(server, 'listening');
    const connected = new Promise<Socket>((resolve) => {
      server.once('connection', (connection) => resolve(connection.on('error', () => {}).resume()));
    });
    const argv = [process.execPath, ...NODE_FLAGS, program, 'serve', address];
    const pane = await openHiddenWindow(socket, argv);
    const lost = new Promise<undefined>((resolve) => {
      let checks = 0;
      timer = setInterval(() => (!send(pane.pid, 0) || ++checks > MOST_CHECKS) && resolve(undefined), CHECK_MS);
    });
    const connection = await Promise.race([connected, lost]);
    return connection && { pane, connection, attemptsMade: 0 };
  } finally {
    clearInterval(timer);
    server.close();
  }
}
