import { PassThrough } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LINE_LIMIT, readLines } from '../../src/system/lines.ts';
import { knownSecrets, mask } from '../../src/system/secrets.ts';

test('finds secrets by name and in URLs, and leaves ordinary values', () => {
  const env = {
    ANTHROPIC_API_KEY: 'sk-ant-12345',
    DATABASE_URL: 'postgres://app:p%40ss-w0rd@db/app',
    DB_PASSWORD: 'postgres',
    SHORT_TOKEN: 'a1',
    PWD: '/app-1234',
    SSH_AUTH_SOCK: '/tmp/agent.1',
    GIT_CONFIG_KEY_0: 'core.hooksPath',
    GIT_AUTHOR_NAME: 'Ada Lovelace',
    MAX_TOKENS: '100000000',
    GOOGLE_APPLICATION_CREDENTIALS: '/home/a/key.json',
  };
  const file = '\uFEFFJWT_SECRET="two words 1"\r\n# note\r\nexport STRIPE_KEY=sk_live_99 # live\r\nPORT=12345678\r\n';
  expect(knownSecrets(env, [file]).sort()).toEqual([
    'p%40ss-w0rd',
    'p@ss-w0rd',
    'sk-ant-12345',
    'sk_live_99',
    'two words 1',
  ]);
});

test.each(['\n', '\r\n', '\r'])('reads an env file whose lines end in %j', (end) => {
  const file = ['# note', 'A_KEY=first-secret-1', 'PORT=80', 'B_KEY="second-secret-2"'].join(end);
  expect(knownSecrets({}, [file])).toEqual(['first-secret-1', 'second-secret-2']);
});

test('masked JSON is still JSON, without the secret', () => {
  fc.assert(
    fc.property(fc.string(), (middle) => {
      const secret = `S3${middle}3S`;
      expect(JSON.parse(mask(JSON.stringify({ text: `é${secret}é` }), [secret]))).toEqual({ text: 'é[masked]é' });
    }),
  );
});

test('masks one line of a key, and the longer of two secrets whole', () => {
  expect(mask('MIIEvQIBADANBgkqhkiG', ['BEGIN\nMIIEvQIBADANBgkqhkiG\nEND'])).toBe('[masked]');
  expect(mask('abcd1234-more', ['abcd1234', 'abcd1234-more'])).toBe('[masked]');
});

async function linesOf(bytes, size) {
  const stream = new PassThrough();
  const lines = [];
  const finish = readLines(stream, ['sécret-1'], (batch) => lines.push(...batch));
  for (let at = 0; at < bytes.length; at += size) stream.write(bytes.subarray(at, at + size));
  await new Promise((resolve) => stream.end().on('end', resolve));
  finish();
  return lines;
}

test.each([1, 2, 3, 7, 99])('a secret is masked in a stream that comes %i bytes at a time', async (size) => {
  expect(await linesOf(Buffer.from('a sécret-1\n\nlast'), size)).toEqual(['a [masked]', '', 'last']);
});

test('an endless line is cut once, and the next is whole', async () => {
  const lines = await linesOf(Buffer.from(`${'x'.repeat(3 * LINE_LIMIT)}\nnext\n`), 65536);
  expect(lines).toEqual([expect.stringMatching(/^x{4096} \[cut/), 'next']);
});

test.each(['\n', '\r\n', '\r'])('an .env file with %j line ends gives each of its secrets', (ending) => {
  const file = ['# local', 'API_KEY=first-Secret-1', 'DB_PASSWORD=second-Secret-2', ''].join(ending);
  expect(knownSecrets({}, [file])).toEqual(['first-Secret-1', 'second-Secret-2']);
});

test.each([
  ['DB_PASSWORD', 'correcthorse', true],
  ['PGPASSWORD', 'SWORDFISH', true],
  ['JWT_SECRET', '83920174', true],
  ['DB_PASSWORD', 'password', false],
  ['DB_PASSWORD', 'testpassword', false],
  ['DB_PASSWORD', '12345678', false],
  ['PASSWORD_RESET_TTL', '86400000', false],
  ['SORT_KEY', 'position', false],
  ['AUTH_STRATEGY', 'magic-link', false],
])('%s=%s is a secret: %s', (name, value, isSecret) => {
  expect(knownSecrets({ [name]: value }, [])).toEqual(isSecret ? [value] : []);
});

test("reads what is named like a secret anywhere in an agent's settings, and nothing else", () => {
  const headers = { 'X-Api-Key': 'key-11111', Authorization: `Bearer $\{TOKEN}`, Accept: 'application/json' };
  const settings = JSON.stringify({
    model: 'not-this-1',
    apiKey: 'key-00000',
    a: { headers, env: { A_TOKEN: 'tok-22222', N: 1 } },
    env: null,
  });
  expect(knownSecrets({}, [`\uFEFF${settings}`, '{ broken'])).toEqual(['key-00000', 'key-11111', 'tok-22222']);
});

test('settings with a comment, a stray comma or a pasted space still give up their secrets', () => {
  const text = `// mine\n{ "a": { "headers": { "X": "}", "Authorization": "Bearer\u00a0tok-11111", }, "env": { "A_TOKEN": "tok\\"2222" } } }`;
  expect(knownSecrets({}, [text])).toEqual(['tok-11111', 'tok"2222']);
});

test.each(
  [
    `{ "env": { // or use \${A_TOKEN}, or "\n"A_TOKEN": "tok-11111" } }`,
    '{ "env": // mine\n{ "A_TOKEN": "tok-11111" } }',
    '{ "env": { "A": { "b": 1 }, "DIR": "C:\\dir\\",\n"A_TOKEN": "tok-11111" } }',
    `{ "notes": "${'x'.repeat(10_000_000)}", "oauth": { "clientSecret": "tok-11111" } }`,
  ].map((text, index) => [index, text]),
)('nothing before it in the settings hides a secret: %i', (_, text) => {
  expect(knownSecrets({}, [text])).toEqual(['tok-11111']);
});
