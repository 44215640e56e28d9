import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { Json } from '../../core/terms.ts';
import { shellWord } from '../../text/plain.ts';
import type { AgentRequest, ApprovalSpec, CallHolder } from '../adapter.ts';
import { type Fields, fields, parseJson, text } from '../json.ts';
import { toolName, toolPattern } from '../tools.ts';
import { mayMatch } from './command-patterns.ts';

// A call waits in a PreToolUse hook, since Claude waits for every such hook. It takes the first answer of its
// PermissionRequest hooks, so a hook of the user's that allows things would answer before the person could.
// Claude's own `ask` rules are the fallback: a call that they catch is denied unless a person has approved it.

/** Hands Claude's question to the runner, and prints the reply. With no reply it exits 2, which denies the call. */
const HOOK = `
process.exitCode = 2;
setTimeout(process.exit, 20 * 864e5).unref();
const runner = require("net").connect(process.argv[1]);
process.stdin.on("data", (data) => runner.write(data)).on("end", () => runner.write("\\n"));
runner.on("data", () => (process.exitCode = 0)).pipe(process.stdout);`.replaceAll('\n', ' ');
/** Claude goes on with a call whose hook has timed out, so the hook gives up first, after 20 days. */
const HOOK_TIMEOUT_SECONDS = 21 * 86_400;

export function approvalsOf({ approve, place }: AgentRequest): ApprovalSpec | undefined {
  return approve && { socket: join(place.tmp, '.approvals'), patterns: approve };
}

export function approvalHooks({ socket, patterns }: ApprovalSpec): Record<string, Json[]> {
  const command = `${shellWord(process.execPath)} -e ${shellWord(HOOK)} ${shellWord(socket)} || exit 2`;
  const hook = { type: 'command', command, timeout: HOOK_TIMEOUT_SECONDS };
  const before = patterns.flatMap((entry) => {
    const [name, pattern] = [toolName(entry), toolPattern(entry)];
    // To Claude, a rule for Edit is a rule for every tool that changes a file.
    return (name === 'Edit' ? ['Edit', 'Write', 'NotebookEdit'] : [name]).map((tool) =>
      JSON.stringify({
        matcher: `^${tool.replace(/__\*$/, '')}(__.*)?$`,
        // Claude's `if` holds for any command line that it cannot take apart, so we match commands ourselves.
        hooks: [pattern === undefined || tool === 'Bash' ? hook : { ...hook, if: `${tool}(${pattern})` }],
      }),
    );
  });
  return { PreToolUse: [...new Set(before)].map((each) => JSON.parse(each)), PermissionRequest: [{ hooks: [hook] }] };
}

export function holdClaudeCalls(patterns: string[]): CallHolder {
  const commands = patterns.filter((entry) => toolName(entry) === 'Bash').map((entry) => toolPattern(entry) ?? '*');
  const approved: string[] = [];
  return async (line, ask) => {
    const event = fields(parseJson(line));
    const [tool, input] = [text(event.tool_name), event.tool_input ?? null];
    const call = JSON.stringify([tool, input]);
    if (event.hook_event_name === 'PermissionRequest') {
      const at = approved.indexOf(call);
      if (at >= 0) approved.splice(at, 1);
      return reply('PermissionRequest', {
        decision: at >= 0 ? { behavior: 'allow' } : { behavior: 'deny', message: NOT_ALLOWED },
      });
    }
    if (tool === 'Bash' && !commands.some((pattern) => mayMatch(pattern, text(fields(input).command)))) return '{}';
    const verdict = await ask({ id: text(event.tool_use_id) || randomUUID(), tool, input });
    if (verdict.approved) approved.push(call);
    return reply('PreToolUse', {
      permissionDecision: verdict.approved ? 'allow' : 'deny',
      permissionDecisionReason: verdict.approved ? 'A person approved it.' : rejection(verdict.reason),
    });
  };
}

const NOT_ALLOWED =
  'This is outside what the step may do. If it is a call that a person can approve, write it out plainly, with no variables.';

function rejection(reason: string): string {
  return `A person rejected this call, and it did not run. Do not get the same effect another way.${reason && ` They said: ${reason}`}`;
}

function reply(hookEventName: string, decision: Fields): string {
  return JSON.stringify({ hookSpecificOutput: { hookEventName, ...decision } });
}
