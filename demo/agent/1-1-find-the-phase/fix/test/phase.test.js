import assert from 'node:assert/strict';
import { test } from 'node:test';
import { phaseOn } from '../src/phase.js';

test('the moon is new at the solar eclipse of April 2024', () => {
  const phase = phaseOn(new Date('2024-04-08T18:21:00Z'));
  assert.ok(Math.min(phase, 1 - phase) < 0.03);
});

test('the moon is full at the lunar eclipse of January 2019', () => {
  assert.ok(Math.abs(phaseOn(new Date('2019-01-21T05:16:00Z')) - 0.5) < 0.03);
});

test('Apollo 11 lands on a waxing crescent', () => {
  const phase = phaseOn(new Date('1969-07-20T20:17:00Z'));
  assert.ok(phase > 0.15 && phase < 0.25);
});
