// An agent with no will of its own: it tells the test that it has started, and does what the test sends back.
import { spawn } from 'node:child_process';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';

const [address, name] = process.argv.slice(2);
const prompt = await text(process.stdin);
const socket = connect(address);
socket.write(`${JSON.stringify({ name, prompt, cwd: process.cwd(), env: process.env, pid: process.pid })}\n`);
for await (const line of createInterface({ input: socket })) {
  const order = JSON.parse(line);
  if (order.print !== undefined) console.log(order.print);
  if (order.spawn) spawn('sh', ['-c', order.spawn], { detached: true, stdio: 'ignore' }).unref();
  if (order.exit !== undefined) process.exit(order.exit);
}
process.exit(70);
