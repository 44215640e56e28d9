import assert from 'node:assert/strict';
import { test } from 'node:test';
import { nameOf } from '../src/name.js';

test('a phase gets the nearest name', () => {
  assert.deepEqual([0.1, 0.26, 0.48].map(nameOf), ['waxing crescent', 'first quarter', 'full moon']);
});

test('the cycle ends as it began', () => {
  assert.equal(nameOf(0.99), 'new moon');
});
