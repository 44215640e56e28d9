import { existsSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openCaller } from '../../src/system/caller.ts';
import { scratch, until } from './processes.ts';

const caller = openCaller({ PATH: process.env.PATH });
const call = (argv, more = {}) => caller({ argv, timeoutMs: 100_000, ...more });

const awkward = fc.constantFrom(
  "'",
  '"',
  '\\',
  '\n',
  ' ',
  '$HOME',
  '`',
  '%s',
  '*',
  ';',
  '-n',
  '\x01',
  '\x81',
  '\\000',
  '1',
);
const words = (...more) => fc.string({ unit: fc.oneof(awkward, fc.string({ unit: 'grapheme' }), ...more) });

test('arguments, variables and input arrive as they are', async () => {
  const script = 'printf "%s\\0" "$GIVEN" "$@"; cat';
  await fc.assert(
    fc.asyncProperty(fc.array(words()), words(), words(fc.constant('\0')), async (args, GIVEN, input) => {
      const { code, stdout } = await call(['sh', '-c', script, 'sh', ...args], { env: { GIVEN }, input });
      expect([code, stdout.toString()]).toEqual([0, [GIVEN, ...args, input].join('\0')]);
    }),
  );
  expect((await call(['sh', '-c', 'printf %s "$GIVEN"; cat'])).stdout).toHaveLength(0);
});

test('calls at once keep their own code and output, of any size', async () => {
  const input = 'path\0'.repeat(200_000);
  const answers = await Promise.all(
    [0, 1, 255].map((code) => call(['sh', '-c', `cat; printf '\\377'; printf ${code}9 >&2; exit ${code}`], { input })),
  );
  const printed = Buffer.concat([Buffer.from(input), Buffer.of(255)]);
  expect(answers.map(({ code, stderr, stdout }) => [code, stderr, stdout.equals(printed)])).toEqual([
    [0, '09', true],
    [1, '19', true],
    [255, '2559', true],
  ]);
  expect((await call(['env', 'true'], { input })).code).toBe(0);
});

test('a deadline, an abort and a killed shell each end one call, and the next one works', async () => {
  expect(await call(['sleep', '600'], { timeoutMs: 1 })).toMatchObject({ timedOut: true, code: 143 });

  const [stop, started] = [new AbortController(), join(scratch(), 'started')];
  const stopped = call(['sh', '-c', ': >"$0"; exec sleep 600', started], { signal: stop.signal });
  await until(() => existsSync(started));
  stop.abort();
  expect(await stopped).toMatchObject({ timedOut: false, code: 143 });

  const killed = await call(['sh', '-c', 'kill -9 $PPID']);
  expect([killed.code, killed.stderr]).toEqual([undefined, expect.stringContaining('SIGKILL')]);
  expect((await call(['echo', 'next'])).stdout.toString()).toBe('next\n');
});
