import type { AgentChoice } from '../core/terms.ts';

/** Reads `name[:model][,fallback…]`. A model's own name may hold colons. */
export function readChoices(text: string): AgentChoice[] {
  return text.split(',').map((item) => {
    const [name = '', ...rest] = item.split(':');
    const model = rest.join(':').trim();
    return model ? { name: name.trim(), model } : { name: name.trim() };
  });
}
