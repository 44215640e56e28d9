// An agent with no will of its own: it tells the test that it has started, and does what the test sends back.
// The suite starts it a thousand times, so it is CommonJS and loads as little of Node as it can.
const { readFileSync } = require('node:fs');
const { connect } = require('node:net');

const [address, name] = process.argv.slice(2);
const prompt = readFileSync(0, 'utf8');
const socket = connect(address).setEncoding('utf8');
socket.write(`${JSON.stringify({ name, prompt, cwd: process.cwd(), env: process.env, pid: process.pid })}\n`);

let unfinished = '';
socket.on('data', (text) => {
  const lines = (unfinished + text).split('\n');
  unfinished = lines.pop();
  for (const line of lines) obey(JSON.parse(line));
});
socket.on('close', () => process.exit(70));

function obey({ print, spawn, exit }) {
  if (print !== undefined) console.log(print);
  if (spawn) require('node:child_process').spawn('sh', ['-c', spawn], { detached: true, stdio: 'ignore' }).unref();
  if (exit !== undefined) process.exit(exit);
}
