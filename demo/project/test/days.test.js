import assert from 'node:assert/strict';
import { test } from 'node:test';
import { formatDay, parseDay } from '../src/days.js';

test('a day reads back as it was written', () => {
  assert.equal(formatDay(parseDay('2024-02-29')), '2024-02-29');
});

test('a day that does not exist is refused', () => {
  assert.equal(parseDay('2023-02-29'), undefined);
  assert.equal(parseDay('soon'), undefined);
});
