import type { Json } from '../core/terms.ts';

// Parts of the JSON Schemas of the agents' answers. Codex wants every field required, and no others allowed.

export const TEXT: Json = { type: 'string' };

export function arrayOf(items: Json): Json {
  return { type: 'array', items };
}

export function objectOf(properties: Record<string, Json>): Json {
  return { type: 'object', additionalProperties: false, required: Object.keys(properties), properties };
}
