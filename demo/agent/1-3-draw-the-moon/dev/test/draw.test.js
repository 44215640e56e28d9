import assert from 'node:assert/strict';
import { test } from 'node:test';
import { draw } from '../src/draw.js';

test('the full moon is all lit and the new moon all dark', () => {
  assert.match(draw(0.5), /^[@\s]+$/);
  assert.match(draw(0), /^[.\s]+$/);
});

test('the light comes from the right, then from the left', () => {
  assert.match(draw(0.25), /^\.{11}@{11}$/m);
  assert.match(draw(0.75), /^@{11}\.{11}$/m);
});
