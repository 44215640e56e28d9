import { PassThrough } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { knownSecrets, mask } from '../../src/secrets/secrets.ts';
import { LINE_LIMIT, readLines } from '../../src/system/lines.ts';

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

test("reads the secrets anywhere in an agent's settings, and nothing else", () => {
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
    `{ "notes": "${'a word, '.repeat(100_000)}", "oauth": { "clientSecret": "tok-11111" } }`,
  ].map((text, index) => [index, text]),
)('nothing before it in the settings hides a secret: %i', (_, text) => {
  expect(knownSecrets({}, [text])).toEqual(['tok-11111']);
});

const TOKEN = 'q8Zr3LmV0xTb7KcN1pWy';

test.each([
  [`ALERTS=https://hooks.example.com/services/T01/B02/${TOKEN}`, TOKEN],
  ['SLACK_WEBHOOK_URL=https://ntfy.example.com/kite-alerts', 'https://ntfy.example.com/kite-alerts'],
  ['STORAGE="Protocol=https;AccountName=kites;AccountKey=Ab3/x9+Qr7LmZ0==;Suffix=core.net"', 'Ab3/x9+Qr7LmZ0=='],
  ['DB=Server=db;User Id=sa;Password=correcthorse;', 'correcthorse'],
  [`//registry.example.com:4873/:_authToken=${TOKEN}`, TOKEN],
  ['_auth = a2l0ZTpmbHk=', 'a2l0ZTpmbHk='],
  [`export MAPS='${TOKEN}' # mine`, TOKEN],
  [`# OLD=${TOKEN}`, TOKEN],
  [`MAPS=$\{MAPS:-} ${TOKEN}`, TOKEN],
  ['SALT=9f86d081', '9f86d081'],
  ['ADMIN=Summer2024!', 'Summer2024!'],
  ['ADMIN_PASS=kites#and-more', 'kites#and-more'],
  ['LOGIN=correct horse battery staple', 'correct horse battery staple'],
  ['LICENCE=ABCD-1234-EFGH-5678', 'ABCD-1234-EFGH-5678'],
  ['TENANT=3f2504e0-4f89-11d3-9a0c-0305e82c3301', '3f2504e0-4f89-11d3-9a0c-0305e82c3301'],
  ['CACHE=redis://:k1te@cache:6379', 'redis://:k1te@cache:6379'],
  [`SENTRY=https://${TOKEN}@o1.ingest.example.com/2`, TOKEN],
  ['production:\n  password: correcthorse\n  pool: 5', 'correcthorse'],
  [`[default]\naws_secret_access_key = ${TOKEN}/${TOKEN}`, `${TOKEN}/${TOKEN}`],
  [`{"args":["--header","${TOKEN}"]}`, TOKEN],
  ['<server><password>correcthorse</password></server>', 'correcthorse'],
  ['machine example.com login tess password correcthorse', 'correcthorse'],
  ['db:5432:*:tess:correcthorse', 'correcthorse'],
  ['0f3a9c1be2d74655a8b0c9d1e2f3a4b5\n', '0f3a9c1be2d74655a8b0c9d1e2f3a4b5'],
  [`-----BEGIN KEY-----\n${TOKEN}/${TOKEN}+A\n-----END KEY-----`, `${TOKEN}/${TOKEN}+A`],
])('in a file of settings, %j holds a secret', (file, secret) => {
  expect(knownSecrets({}, [file])).toContain(secret);
});

test('in a file of settings, what is plainly no secret is none', () => {
  const file = `# Copy this to .env.local and fill in the values, see https://example.com/docs/getting-started
NODE_ENV=development
APP_NAME="The Little Kite Shop of Leeds"
APP_URL=http://localhost:3000
API=https://api.example.com/v1/customer-accounts
WEBHOOK_URL=http://localhost:3000/webhooks/stripe
DATABASE_URL=postgresql://postgres:postgres@127.0.0.1:5432/kites_development?schema=public
REPLICA=postgres://$\{DB_USER}:$\{DB_PASSWORD}@db/kites
AWS_REGION=ap-southeast-2
ANTHROPIC_MODEL=claude-sonnet-4-5-20250929
TIMEOUT_MS=86400000
TZ=Europe/Amsterdam
LANG=en_US.UTF-8
DB_CHARSET=utf8mb4
SUPPORT=help@example.com
FEATURES=newCheckout,darkMode
NEXT_PUBLIC_MAPS_KEY=${TOKEN}
export PATH="$PWD/node_modules/.bin:$PATH"
dotenv_if_exists .env.local
layout python3
registry=https://registry.example.org/
@kites:registry=https://npm.pkg.example.com
auto-install-peers=true
{ "permissions": { "allow": ["Bash(npm run test:*)", "mcp__playwright__browser_navigate"] } }
{ "command": "npx", "args": ["-y", "@modelcontextprotocol/server-filesystem"] }`;
  expect(knownSecrets({}, [file])).toEqual([]);
});

test('in the environment and in source code, only a name or a form makes a secret', () => {
  const env = { SESSION: TOKEN, STORAGE: 'AccountName=kites;AccountKey=Ab3/x9+Qr7LmZ0==' };
  const code = `export const digest = '${TOKEN}';\nconst token = readToken(request);\nexport default { apiKey: 'key-11111' };`;
  expect(knownSecrets(env, [], [code])).toEqual(['Ab3/x9+Qr7LmZ0==', 'key-11111']);
});

test('a random token is a secret under any name, in any alphabet', () => {
  const alphabets = [
    '0123456789abcdef',
    'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+/',
    'ABCDEFGHJKMNPQRSTVWXYZ234567',
  ];
  const tokens = fc
    .constantFrom(...alphabets)
    .chain((letters) => fc.string({ unit: fc.noBias(fc.constantFrom(...letters)), minLength: 32, maxLength: 64 }));
  fc.assert(
    fc.property(tokens, (token) => {
      const file = `THING=${token}`;
      expect(mask(file, knownSecrets({}, [file]))).toBe('THING=[masked]');
    }),
  );
});
