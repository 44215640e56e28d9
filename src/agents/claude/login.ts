import { join } from 'node:path';
import { readIfPresent } from '../../system/read-file.ts';
import { oneLine } from '../../text/plain.ts';
import type { Environment, Login } from '../adapter.ts';
import { homeOf } from '../environment.ts';
import { type Fields, fields, list, parseJson, text } from '../json.ts';
import { ask } from '../probe.ts';
import type { AgentSettings } from '../settings.ts';

// Claude's own interface asks before it uses an ANTHROPIC_API_KEY, and remembers the answer. `claude -p` does not ask,
// and bills any key that it finds. So we take the key away wherever the user's own `claude` would not use it.

const OTHER_PROVIDERS = ['BEDROCK', 'VERTEX', 'FOUNDRY'];
/** Claude knows a key by this many characters from its end. */
const KEY_TAIL = 20;

/** Whether the environment has an API key that must not pay. */
export function hasStrayKey(settings: AgentSettings, env: Environment): boolean {
  if (!env.ANTHROPIC_API_KEY) return false;
  const answer = answerAboutKey(env);
  if (answer) return answer === 'rejected';
  // A key that comes with someone else's server is meant for it, and a subscription's token must not be sent there.
  if (isForeignServer(env.ANTHROPIC_BASE_URL)) return false;
  // Claude's own question defaults to not using the key. With no other login, as in CI, the key must be meant to pay.
  return authStatus(settings, withoutKey(env)).loggedIn === true;
}

export function withoutKey({ ANTHROPIC_API_KEY: _, ...env }: Environment): Environment {
  return env;
}

/** It is `none` only if the CLI says that it is logged out, since a wrapper or another version may lack the command. */
export function claudeLogin(settings: AgentSettings, env: Environment): Login | 'none' | undefined {
  const provider = OTHER_PROVIDERS.find((name) => /^(1|true|yes|on)$/i.test(env[`CLAUDE_CODE_USE_${name}`] ?? ''));
  if (provider) return { payer: `the cloud account that CLAUDE_CODE_USE_${provider} selects`, subscription: false };
  if (env.ANTHROPIC_AUTH_TOKEN) return { payer: 'the token in ANTHROPIC_AUTH_TOKEN', subscription: false };
  const isStray = hasStrayKey(settings, env);
  if (env.ANTHROPIC_API_KEY && !isStray) return { payer: 'the API key in ANTHROPIC_API_KEY', subscription: false };
  const login = loginIn(authStatus(settings, withoutKey(env)));
  if (!isStray || typeof login !== 'object') return login;
  return { ...login, payer: `${login.payer}, not by ANTHROPIC_API_KEY, which you have not approved in \`claude\`` };
}

function loginIn({
  loggedIn,
  authMethod,
  apiKeySource,
  apiProvider,
  subscriptionType,
}: Fields): Login | 'none' | undefined {
  if (loggedIn !== true) return loggedIn === false ? 'none' : undefined;
  if (authMethod === 'third_party') return { payer: `your ${oneLine(text(apiProvider))} account`, subscription: false };
  if (apiKeySource) return { payer: `the API key from ${oneLine(text(apiKeySource))}`, subscription: false };
  if (authMethod !== 'claude.ai' && authMethod !== 'oauth_token') return undefined;
  return { payer: oneLine(`your Claude ${text(subscriptionType)} subscription`), subscription: true };
}

function authStatus({ command }: AgentSettings, env: Environment): Fields {
  return fields(parseJson(ask([...command, 'auth', 'status'], env).stdout));
}

function answerAboutKey(env: Environment): 'approved' | 'rejected' | undefined {
  const state = readIfPresent(join(env.CLAUDE_CONFIG_DIR || homeOf(env), '.claude.json'));
  const answers = fields(fields(parseJson(new TextDecoder().decode(state))).customApiKeyResponses);
  const tail = (env.ANTHROPIC_API_KEY ?? '').trim().slice(-KEY_TAIL);
  return (['approved', 'rejected'] as const).find((answer) => list(answers[answer]).includes(tail));
}

function isForeignServer(address: string | undefined): boolean {
  if (!address || !URL.canParse(address)) return false;
  return !['api.anthropic.com', 'localhost', '127.0.0.1', '[::1]'].includes(new URL(address).hostname);
}
