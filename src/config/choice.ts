import type { AgentChoice } from '../core/terms.ts';
import type { Problem } from '../problem.ts';
import { didYouMean } from '../text/suggest.ts';

/** Reads `name[:model][,fallback…]`. A model's own name may hold colons. */
export function readChoices(text: string): AgentChoice[] {
  return text.split(',').map((item) => {
    const [name = '', ...rest] = item.split(':');
    const model = rest.join(':').trim();
    return model ? { name: name.trim(), model } : { name: name.trim() };
  });
}

export function unknownAgents(choices: AgentChoice[], known: string[]): Problem[] {
  return choices
    .filter(({ name }) => !known.includes(name))
    .map(({ name }) => ({
      message: `There is no agent "${name}".${didYouMean(name, known)}`,
      fix: `Use one of ${known.join(', ')}, or give its command under "agents" in .storyloop/config.yaml.`,
    }));
}
