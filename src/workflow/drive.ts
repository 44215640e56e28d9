import type { Json } from '../core/terms.ts';
import { UserError } from '../problem.ts';
import type { Script } from './parse.ts';
import { type Answer, type Asked, type Message, SCRIPT_LIMITS, type Ticket, type Tokens } from './sandbox/protocol.ts';
import { openSandbox, type SandboxOptions } from './sandbox/sandbox.ts';

/** The world as a script has it. A UserError from `call` or `load` is thrown inside the script. */
export interface Host {
  call(asked: Asked & { type: 'agent' }): Promise<void>;
  setTimer(ticket: Ticket, ms: number): void;
  /** Without an `id`, all the timers of the realm. */
  clearTimers(realm: number, id?: number): void;
  /** Waits for the next call to end or timer to run out. Undefined if there is none to wait for. */
  nextAnswer(): Promise<(Ticket & Answer) | undefined>;
  load(reference: Json | undefined): Script;
  say(type: 'log' | 'phase', text: string): void;
  tokens(): Tokens;
}

interface Drive {
  host: Host;
  /** Messages that wait for no agent. They are sent before any call's answer. */
  urgent: Message[];
  /** The promise that waits for each nested script's result. Realm 1 is at index 0. */
  callers: Ticket[];
  calls: number;
}

/**
 * Runs a script to its end. It gets one answer at a time and goes as far as it can with each,
 * so the same answers in the same order always lead to the same calls.
 */
export async function driveScript(
  { file, code }: Script,
  args: Json | undefined,
  host: Host,
  options: SandboxOptions,
): Promise<Answer> {
  const drive: Drive = { host, urgent: [{ type: 'start', realm: 0, file, code, args }], callers: [], calls: 0 };
  const sandbox = await openSandbox(options);
  try {
    for (;;) {
      const message = await nextMessage(drive);
      if (!message) return { error: `${file}: The script waits for a promise that nothing can settle.` };
      const asked = await sandbox.turn({ message, tokens: host.tokens() });
      if (typeof asked === 'string') return { error: `${file}: ${asked}` };
      for (const each of asked) await serve(drive, each);
      for (const each of asked) if (each.type === 'end' && each.realm === 0) return each.answer;
    }
  } finally {
    await sandbox.close();
  }
}

async function nextMessage({ host, urgent }: Drive): Promise<Message | undefined> {
  if (urgent.length > 0) return urgent.shift();
  const answer = await host.nextAnswer();
  return answer && { type: 'answer', ...answer };
}

async function serve(drive: Drive, asked: Asked): Promise<void> {
  const { host, urgent, callers } = drive;
  if ('text' in asked) return host.say(asked.type, asked.text);
  if (asked.type === 'clear timer') return host.clearTimers(asked.realm, asked.id);
  if (asked.type === 'end') {
    host.clearTimers(asked.realm);
    const caller = callers[asked.realm - 1];
    if (caller) urgent.push({ type: 'answer', ...caller, ...asked.answer });
    return;
  }
  const ticket = { realm: asked.realm, id: asked.id };
  if (asked.type === 'timer') return host.setTimer(ticket, asked.ms);
  const refuse = (error: string, fatal?: boolean): void =>
    void urgent.push({ type: 'answer', ...ticket, error, fatal });
  try {
    if (asked.type === 'agent') {
      if (++drive.calls <= SCRIPT_LIMITS.agents) return await host.call(asked);
      return refuse(`This call is past the limit of ${SCRIPT_LIMITS.agents} agents a run. Split the work.`, true);
    }
    if (asked.realm > 0) return refuse('workflow() nests only once, and this script was itself started by workflow().');
    const { file, code } = host.load(asked.reference);
    urgent.push({ type: 'start', realm: callers.push(ticket), file, code, args: asked.args });
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    refuse(error.message);
  }
}
