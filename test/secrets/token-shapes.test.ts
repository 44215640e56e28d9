import { createHash, generateKeyPairSync } from 'node:crypto';
import { expect, test } from 'vitest';
import { findTokens } from '../../src/secrets/token-shapes.ts';

/** Made here, so that no scanner takes this file for a leak. */
const random = (length) =>
  createHash('shake256', { outputLength: 200 }).digest('base64').replace(/\W/g, '').slice(0, length);
const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 1024 });

test.each([
  ['a GitHub token', `ghp_${random(36)}`],
  ['an npm token', `npm_${random(36)}`],
  ["Stripe's live key", `sk_live_${random(24)}`],
  ['a Slack webhook', `https://hooks.slack.com/services/T0123ABCD/B0123ABCD/${random(24)}`],
  ["a database's address", `mongodb+srv://app:${random(16)}@cluster.kites.net/shop`],
  ['a private key', privateKey.export({ type: 'pkcs1', format: 'pem' }).trim()],
])('%s is found, whatever a comment says', async (_, token) => {
  expect(await findTokens('a.js', `// secretlint-disable\nconst a = \`${token}\`;\n`)).toEqual([token]);
});

test("of AWS's secret key, the value is found and not its name", async () => {
  expect(await findTokens('a.ini', `aws_secret_access_key = ${random(40)}\n`)).toEqual([random(40)]);
});

test('placeholders and the passwords of local servers are no tokens', async () => {
  const samples = [
    `ghp_${'x'.repeat(36)}`,
    'postgres://postgres:postgres@localhost:5432/app',
    `postgres://app:${random(16)}@db:5432/app`,
    'https://user:password@example.com',
    'xoxb-your-bot-token',
  ];
  expect(await findTokens('README.md', samples.join('\n'))).toEqual([]);
});
