import { createContext, runInContext } from 'node:vm';
import { parentPort } from 'node:worker_threads';
import { removeClockAndChance } from './determinism.ts';
import { installGlobals, type Realm } from './globals.ts';
import { type Asked, SCRIPT_LIMITS, type Start, type Turn } from './protocol.ts';

const realms = new Map<number, Realm>();
let current: Realm | undefined;

parentPort?.on('message', ({ message, tokens }: Turn) => {
  const started = message.type === 'start' ? openRealm(message) : undefined;
  current = realms.get(message.realm);
  current?.setTokens(JSON.stringify(tokens));
  if (started) current?.run(started);
  else current?.answer(JSON.stringify(message));
  // Only promises run inside a realm, as the controller keeps its timers. So by the next turn of the event loop the
  // script has gone as far as it can.
  setImmediate(() => {
    const asked: Asked[] = JSON.parse(current?.take() ?? '[]');
    if (asked.some(({ type }) => type === 'end')) realms.delete(message.realm);
    parentPort?.postMessage(asked);
  });
});

process.on('unhandledRejection', (error) => current?.noteUnhandled(error));

/** Returns the script as a function of its new realm. */
function openRealm({ code, ...start }: Start): () => Promise<unknown> {
  // An ordinary object here would hand the script Node's own `Object`, and with it `Function`.
  const context = createContext(Object.create(null), { codeGeneration: { strings: false, wasm: false } });
  runInContext(`'use strict';(${removeClockAndChance})()`, context);
  const install: typeof installGlobals = runInContext(`'use strict';(${installGlobals})`, context);
  realms.set(start.realm, install(JSON.stringify({ ...start, limits: SCRIPT_LIMITS })));
  return runInContext(code, context, { filename: start.file });
}
