import type { Json } from '../../core/terms.ts';
import { shellWord } from '../../text/plain.ts';
import type { Fields } from '../json.ts';

const LOGGED = ['SessionStart', 'UserPromptSubmit', 'Stop', 'StopFailure', 'Notification', 'SessionEnd'];
const DENY = {
  hookSpecificOutput: {
    hookEventName: 'PermissionRequest',
    decision: { behavior: 'deny', message: 'This is outside what the step may do.' },
  },
};

/** The settings, for one invocation, by which the TUI tells what it does and never waits for a permission. */
export function tuiSettings(hookLog: string): Fields {
  const running = (command: string): Json => [{ hooks: [{ type: 'command', command }] }];
  const log = running(`{ cat; echo; } >> ${shellWord(hookLog)}`);
  return {
    // A project's own settings could otherwise silence them.
    disableAllHooks: false,
    hooks: {
      ...Object.fromEntries(LOGGED.map((name) => [name, log])),
      PermissionRequest: running(`echo '${JSON.stringify(DENY)}'`),
    },
  };
}
