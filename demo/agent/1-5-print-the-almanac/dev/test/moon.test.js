import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';

const moon = (day) => spawnSync(process.execPath, ['moon.js', day], { encoding: 'utf8' });

test('it prints the picture, the phase and the next full moon', () => {
  assert.match(moon('2024-02-17').stdout, /\.@+\n\n2024-02-17: first quarter\nNext full moon: 2024-02-24\n$/);
});

test('a day that does not exist gets the usage', () => {
  const { status, stderr } = moon('2024-13-01');
  assert.equal(status, 2);
  assert.match(stderr, /^Usage/);
});
