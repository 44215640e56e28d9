import type { Environment, Login } from '../adapter.ts';
import { text } from '../json.ts';
import { ask } from '../probe.ts';
import type { AgentSettings } from '../settings.ts';
import { readConfigs } from './home.ts';

/** It is `none` only if the CLI says that it is logged out, since a wrapper or another version may lack the command. */
export function codexLogin({ command }: AgentSettings, env: Environment): Login | 'none' | undefined {
  // `login status` knows nothing of keys in the environment or of other providers.
  if (command.some((word) => /^(-p$|--profile|--oss)|model_provider/.test(word)))
    return { payer: 'the provider that its command chooses' };
  const provider = readConfigs(env)
    .map((config) => text(config.model_provider))
    .find(Boolean);
  if (provider && provider !== 'openai') return { payer: `the provider "${provider}" of its config.toml` };
  if (env.CODEX_API_KEY) return { payer: 'the API key in CODEX_API_KEY', subscription: false };
  const { stdout, stderr } = ask([...command, 'login', 'status'], env);
  const said = stdout + stderr;
  if (/not logged in/i.test(said)) return 'none';
  if (/using ChatGPT/i.test(said)) return { payer: 'your ChatGPT subscription', subscription: true };
  return /API key/i.test(said) ? { payer: 'the API key from `codex login`', subscription: false } : undefined;
}
