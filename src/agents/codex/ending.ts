import type { Ending, ProcessExit } from '../adapter.ts';
import { CHOOSE_MODEL, describeExit } from '../exit.ts';
import { type Fields, fields, parseJson, text } from '../json.ts';
import { headline } from '../pane.ts';

export const LOG_IN =
  'Run `codex login`, or set a valid key in CODEX_API_KEY or in the variable that your provider reads.';

const REFUSED_ACCOUNT =
  /quota exceeded|insufficient_quota|out of credits|upgrade to plus|spend(ing)? (cap|limit)|billing.(hard.limit|not.active)|deactivated/i;
const MINUTE = 60_000;
const MONTHS = 'JanFebMarAprMayJunJulAugSepOctNovDec';

/** `last` is the event that ended the turn. Codex gives the cause of a failure only as its own wording. */
export function codexEnding(last: Fields | undefined, exit: ProcessExit, exactReset: number | undefined): Ending {
  if (!last) return failedStart(exit);
  if (last.type === 'turn.completed') return { kind: 'finished' };
  const message = text(fields(last.error).message).slice(0, 2000);
  // A request that was refused with a 400 gives the server's JSON as it is.
  const { detail, error } = fields(parseJson(message));
  const reason = headline(text(detail) || text(fields(error).message) || message) || 'Codex failed.';
  const status = Number(/status:? (\d{3})\b/.exec(message)?.[1]);

  if (/hit your usage limit/i.test(message)) {
    const modelOnly = /usage limit for /i.test(message) || undefined;
    return { kind: 'usage limit', reason, resetsAt: exactReset ?? statedReset(message), modelOnly };
  }
  if (/newer version of Codex|upgrade to the latest/i.test(message))
    return { kind: 'environment', reason, fix: 'Update Codex.' };
  if (/context window|context_length_exceeded/i.test(message)) return { kind: 'crashed', reason, spoiled: true };
  if (
    status === 401 ||
    status === 403 ||
    /missing environment variable|access token|refresh token|sign in again/i.test(message)
  ) {
    return { kind: 'environment', reason, fix: LOG_IN };
  }
  if (status === 402 || REFUSED_ACCOUNT.test(message)) {
    return {
      kind: 'environment',
      reason,
      fix: "Check the account's plan and billing, or route the work to another agent.",
    };
  }
  if (status === 404 || /model_not_found|model.{0,100}(does not exist|is not supported)/i.test(message)) {
    return { kind: 'environment', reason, fix: CHOOSE_MODEL };
  }
  const isTransient =
    /high demand|at capacity|overloaded|rate limit|connection failed|stream disconnected|timed out/i.test(message);
  return isTransient || status === 408 || status === 429 || status >= 500
    ? { kind: 'transient', reason }
    : { kind: 'crashed', reason };
}

function failedStart(exit: ProcessExit): Ending {
  if (exit.stderrTail.includes('no rollout found for thread id')) return { kind: 'session lost' };
  const reason = `Codex gave no result and ${describeExit(exit)}`;
  if (/^error(: unexpected argument| loading config)/im.test(exit.stderrTail)) {
    return { kind: 'environment', reason, fix: "Update Codex, and check its config.toml and the agent's command." };
  }
  return { kind: 'crashed', reason };
}

/** `try again at 2:15 PM` or `at Jan 5th, 2027 2:15 PM`, in local time. The seconds are cut off, so it is that minute's end. */
function statedReset(message: string): number | undefined {
  const match = /try again at (?:(\w{3}) (\d{1,2})\w\w, (\d{4}) )?(\d{1,2}):(\d\d) ([AP])M/i.exec(message);
  if (!match) return undefined;
  const [, month, day, year, hour, minute, half] = match;
  const time = new Date();
  if (month) time.setFullYear(Number(year), MONTHS.indexOf(month) / 3, Number(day));
  return time.setHours((Number(hour) % 12) + (half === 'P' ? 12 : 0), Number(minute), 0, 0) + MINUTE;
}
