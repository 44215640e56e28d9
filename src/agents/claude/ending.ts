import type { Ending, ProcessExit } from '../adapter.ts';
import { CHOOSE_MODEL, describeExit } from '../exit.ts';
import { amount, type Fields, fields, list, text } from '../json.ts';
import { headline } from '../pane.ts';

export const LOG_IN = 'Run `claude auth login`, or set a valid ANTHROPIC_API_KEY.';

/** A token that is being refreshed is refused once or twice. A bad key would be retried for three minutes. */
const REFUSALS_OF_A_BAD_LOGIN = 3;

const UPDATE = 'Run `claude update`.';
const SEE_TO_ACCOUNT = 'Put that right in the account, or route the work to another agent.';
const ACCOUNT_ERRORS = ['oauth_org_not_allowed', 'account_on_hold', 'verification_required', 'cloud_credential_error'];

/** The API refuses these with a 400, like a broken conversation. Only some have a code, and only in newer versions. */
const REFUSED_ACCOUNTS: [RegExp, fix: string][] = [
  [/version_too_old|claude update|newer version|or (newer|higher|later) is required/i, UPDATE],
  [
    /API usage limits?|spend(ing)? (limit|cap)/i,
    'Raise the limit in the Claude Console, or route the work to another agent.',
  ],
  [/org_disabled|(organization|account).{0,40}(disabled|suspended|on hold)|disabled organization/i, SEE_TO_ACCOUNT],
  [/consumer.terms/i, 'Run `claude` once, and answer its question about the terms.'],
];

/** What the stream has said about the current turn. */
export interface Signals {
  result?: Fields;
  /** The `error` of the last message of the main conversation. */
  error: string;
  /** The `rate_limit_info` of a limit that is in force. */
  limit?: Fields;
  /** Requests in a row that were refused for their login. */
  refusals: number;
  /** Why no command can run. Claude would go on without them, and finish as if all were well. */
  sandboxFailure?: string;
}

/** Claude's error about its sandbox. A failed command cannot imitate it, as its output comes after `Exit code`. */
export function sandboxFailureIn(message: Fields): string | undefined {
  const errors = list(message.content)
    .map(fields)
    .filter((block) => block.is_error === true);
  return errors
    .map((block) => text(block.content))
    .find((error) => error.startsWith('Sandbox is required but failed to initialize'));
}

export function cannotRecover(signals: Signals): boolean {
  return isLoginRefused(signals) || signals.sandboxFailure !== undefined;
}

export function claudeEnding(signals: Signals, exit: ProcessExit): Ending {
  const { result, limit } = signals;
  if (signals.sandboxFailure) return brokenSandbox(signals.sandboxFailure);
  if (result?.is_error === false) return { kind: 'finished' };
  if (isLoginRefused(signals)) return { kind: 'environment', reason: "Claude's login was refused (401).", fix: LOG_IN };
  if (result) return failedResult(result, signals);
  if (limit && limit.isUsingOverage !== true) return usageLimit('Claude reached its usage limit.', limit);
  return failedStart(exit.stderrTail) ?? { kind: 'crashed', reason: `Claude gave no result and ${describeExit(exit)}` };
}

function failedResult(result: Fields, { error, limit }: Signals): Ending {
  const errors = list(result.errors).map(text).join(' ');
  const status = amount(result.api_error_status);
  const isApiError = error !== '' || status > 0 || result.terminal_reason === 'api_error';
  // After an API error the result's text is the CLI's own. Otherwise it is the model's, and proves nothing.
  const reason = headline(
    (isApiError ? text(result.result) : '') || errors || text(result.subtype) || 'Claude failed.',
  );

  if (result.subtype === 'error_max_budget_usd') return { kind: 'over budget' };
  if (result.terminal_reason === 'prompt_too_long') return { kind: 'crashed', reason, spoiled: true };
  if (ACCOUNT_ERRORS.includes(error)) return { kind: 'environment', reason, fix: SEE_TO_ACCOUNT };
  if (error === 'authentication_failed' || status === 401 || status === 403)
    return { kind: 'environment', reason, fix: LOG_IN };
  if (error === 'billing_error' || status === 402) {
    return { kind: 'environment', reason, fix: 'Add credit to the account, or route the work to another agent.' };
  }
  if (error === 'model_not_found' || status === 404) return { kind: 'environment', reason, fix: CHOOSE_MODEL };
  if (error === 'rate_limit' || status === 429)
    return limit ? usageLimit(reason, limit) : { kind: 'transient', reason };
  if (error === 'server_error' || error === 'overloaded' || status >= 500 || status === 408)
    return { kind: 'transient', reason };
  const [, fix] = REFUSED_ACCOUNTS.find(([sign]) => sign.test(`${text(result.api_error)} ${reason}`)) ?? [];
  if (fix) return { kind: 'environment', reason, fix };
  // A resumed session would send the same refused conversation again.
  if (error === 'invalid_request' || status >= 400) return { kind: 'crashed', reason, spoiled: true };
  const refusedToStart: Ending = {
    kind: 'environment',
    reason,
    fix: 'Run `claude` yourself, and put right what it reports.',
  };
  return failedStart(errors) ?? (result.startup_failure_reason ? refusedToStart : { kind: 'crashed', reason });
}

function usageLimit(reason: string, limit: Fields): Ending {
  // Such as `seven_day_opus`. The limits of the whole subscription are `five_hour` and `seven_day`.
  const modelOnly = /^(five_hour|seven_day)_/.test(text(limit.rateLimitType)) || undefined;
  return { kind: 'usage limit', reason, resetsAt: amount(limit.resetsAt) * 1000 || undefined, modelOnly };
}

function failedStart(message: string): Ending | undefined {
  if (/No conversation found with session ID|--allow-account-switch/.test(message)) return { kind: 'session lost' };
  if (/sandbox required but unavailable/i.test(message)) return brokenSandbox(message);
  const reason = headline(message);
  if (message.includes('error: unknown option')) return { kind: 'environment', reason, fix: UPDATE };
  return undefined;
}

function brokenSandbox(message: string): Ending {
  return {
    kind: 'environment',
    reason: headline(message),
    fix: 'Run `storyloop doctor`, or set `agents: {claude: {sandbox: false}}` in .storyloop/config.yaml.',
  };
}

function isLoginRefused({ refusals }: Signals): boolean {
  return refusals >= REFUSALS_OF_A_BAD_LOGIN;
}
