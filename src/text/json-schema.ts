import type { Ajv, ErrorObject, ValidateFunction } from 'ajv';
import type { Json } from '../core/terms.ts';
import { UserError } from '../problem.ts';

const MOST_ERRORS = 20;
const MOST_CACHED = 200;

const engines = new Map<string, Ajv>();
const validators = new Map<string, ValidateFunction>();

/** What is wrong with a value, one readable line each; empty if it fits. A bad schema throws a UserError. */
export function validateJson(schema: Json, value: unknown): string[] {
  const validate = validatorFor(schema);
  if (validate(value)) return [];
  const errors = [...new Set((validate.errors ?? []).map(describe))];
  const more = errors.length - MOST_ERRORS;
  return more > 0 ? [...errors.slice(0, MOST_ERRORS), `and ${more} more`] : errors;
}

/** Why this is no JSON Schema. Unlike validation it refuses unknown keywords: a misspelt one would check nothing. */
export function schemaError(schema: Json): string | undefined {
  try {
    compile(schema, true);
    return undefined;
  } catch (error) {
    return (error as Error).message.replace('strict mode: ', '');
  }
}

function validatorFor(schema: Json): ValidateFunction {
  const key = JSON.stringify(schema);
  if (validators.size > MOST_CACHED) {
    validators.clear();
    engines.clear();
  }
  try {
    const validate = validators.get(key) ?? compile(schema, false);
    validators.set(key, validate);
    return validate;
  } catch (error) {
    throw new UserError({
      message: `The JSON Schema is not valid: ${(error as Error).message}.`,
      fix: 'Write it as draft-07 or 2020-12.',
    });
  }
}

function compile(schema: Json, strictSchema: boolean): ValidateFunction {
  if (typeof schema === 'boolean') return engine(false, strictSchema).compile(schema);
  if (typeof schema !== 'object' || schema === null || Array.isArray(schema)) throw new Error('it must be an object');
  // With `$async` the validator would return a promise, which reads as a pass.
  const { $schema, $async: _, ...rest } = schema;
  const modern = $schema ? /20(19|20)-/.test(String($schema)) : MODERN_KEYWORD.test(JSON.stringify(rest));
  return engine(modern, strictSchema).compile(rest);
}

const MODERN_KEYWORD = /"(prefixItems|unevaluated(Items|Properties)|dependent(Required|Schemas)|m(in|ax)Contains)":/;

function engine(modern: boolean, strictSchema: boolean): Ajv {
  const key = `${modern} ${strictSchema}`;
  const known = engines.get(key);
  if (known) return known;
  // Most loops have no schema, and so no use for the library's sixty modules.
  const Engine: typeof Ajv = modern ? require('ajv/dist/2020.js').Ajv2020 : require('ajv').Ajv;
  const created = new Engine({
    strict: false,
    strictSchema,
    allErrors: true,
    validateFormats: false,
    addUsedSchema: false,
    ownProperties: true,
    logger: false,
  });
  engines.set(key, created);
  return created;
}

function describe({ instancePath, message, params }: ErrorObject): string {
  const detail = params.additionalProperty ?? params.unevaluatedProperty ?? params.allowedValues ?? params.allowedValue;
  return `${instancePath || 'the value'} ${message}${detail === undefined ? '' : `: ${JSON.stringify(detail)}`}`;
}
