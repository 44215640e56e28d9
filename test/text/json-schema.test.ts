import { expect, test } from 'vitest';
import { validateJson } from '../../src/text/json-schema.ts';

test.each([undefined, 'http://json-schema.org/draft-07/schema#', 'https://json-schema.org/draft/2020-12/schema'])(
  'lists every error under the dialect %s',
  async ($schema) => {
    const properties = { a: { enum: ['x', 'y'] }, b: { type: 'string', format: 'uri' } };
    const schema = { $schema, $id: 'same', type: 'object', required: ['b'], additionalProperties: false, properties };
    expect(validateJson(schema, { b: 'fine' })).toEqual([]);
    expect(validateJson(schema, { a: 'z', c: 1 })).toEqual([
      "the value must have required property 'b'",
      'the value must NOT have additional properties: "c"',
      '/a must be equal to one of the allowed values: ["x","y"]',
    ]);
  },
);

test('newer keywords and $async do not let a wrong value pass', () => {
  expect(validateJson({ prefixItems: [{ type: 'string' }] }, [1])).toEqual(['/0 must be string']);
  expect(validateJson({ $async: true, type: 'string' }, 1)).toEqual(['the value must be string']);
});

test('a bad schema is refused', () => {
  expect(() => validateJson({ type: 'objet' }, 1)).toThrow('JSON Schema is not valid');
});
