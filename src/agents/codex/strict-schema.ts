import type { Json } from '../../core/terms.ts';
import { fields, list } from '../json.ts';

const KEYWORDS = new Set([
  'type',
  'title',
  'description',
  'enum',
  'properties',
  'required',
  'additionalProperties',
  'items',
]);
const MAX_DEPTH = 5;

/** Whether OpenAI's strict mode is sure to take the schema. It fails the whole request over one that it does not. */
export function isStrictSchema(schema: Json | undefined): boolean {
  return fields(schema).type === 'object' && isStrict(schema, 0);
}

function isStrict(value: Json | undefined, depth: number): boolean {
  const schema = fields(value);
  if (depth > MAX_DEPTH || typeof schema.type !== 'string' || Object.keys(schema).some((key) => !KEYWORDS.has(key)))
    return false;
  if (schema.type === 'array') return isStrict(schema.items, depth + 1);
  if (schema.type !== 'object') return true;
  const properties = Object.entries(fields(schema.properties));
  const required = new Set(list(schema.required));
  return (
    schema.additionalProperties === false &&
    properties.length > 0 &&
    properties.length === required.size &&
    properties.every(([name, property]) => required.has(name) && isStrict(property, depth + 1))
  );
}
