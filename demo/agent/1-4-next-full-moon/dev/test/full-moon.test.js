import assert from 'node:assert/strict';
import { test } from 'node:test';
import { formatDay, parseDay } from '../src/days.js';
import { nextFullMoon } from '../src/full-moon.js';

test('it finds the full moon of April 2024', () => {
  assert.equal(formatDay(nextFullMoon(parseDay('2024-04-10'))), '2024-04-23');
});

test('just after a full moon it finds the following one', () => {
  assert.equal(formatDay(nextFullMoon(parseDay('2024-01-27'))), '2024-02-24');
});
