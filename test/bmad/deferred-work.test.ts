import fc from 'fast-check';
import { expect, test } from 'vitest';
import { carryDeferredWork } from '../../src/bmad/deferred-work.ts';

function carry(...texts) {
  const [base, changed, onto] = texts.map((text) => (text === undefined ? undefined : Buffer.from(text, 'latin1')));
  return carryDeferredWork({ base, changed, onto })?.toString('latin1');
}

const base = '# Deferred\n\n## From 1-1\n\n- slow\n- ugly\n';

test('two entries that share lines both stay whole', () => {
  const entry = (name) => `\n## From review\n\n- ${name}\n  severity: low\n- add tests\n`;
  expect(carry(base, base + entry('b'), base + entry('a'))).toBe(base + entry('a') + entry('b'));
});

test('added text takes the line ending of the target, and keeps its bytes', () => {
  expect(carry('- a\n', '- a\n- caf\xe9\n', '- a\r\n- b')).toBe('- a\r\n- b\r\n- caf\xe9\r\n');
});

test('an edit in the middle comes along under its heading, and nothing is deleted', () => {
  const onto = `${base}\n## From 1-2\n\n- other\n`;
  expect(carry(base, base.replace('slow', 'very slow'), onto)).toBe(`${onto}\n## From 1-1\n\n- very slow\n`);
  expect(carry(base, '- only mine\n', base)).toBe(`${base}\n- only mine\n`);
  expect(carry(base, undefined, onto)).toBe(onto);
});

test('a file that both sides created', () => {
  expect(carry(undefined, base, undefined)).toBe(base);
  expect(carry(undefined, '- b\n', '- a\n')).toBe('- a\n\n- b\n');
});

test('the target stays, no new line is lost, and twice is as once', () => {
  const lines = fc.array(fc.constantFrom('', '# T', '## A', '## B', '- x', '- y', '  more', 'text', '```'));
  const file = lines.map((list) => list.join('\n'));
  fc.assert(
    fc.property(file, file, file, (before, changed, onto) => {
      const once = carry(before, changed, onto);
      expect(once.startsWith(onto)).toBe(true);
      for (const line of changed.split('\n')) if (!before.includes(line.trim())) expect(once).toContain(line.trim());
      expect(carry(before, changed, once)).toBe(once);
    }),
    { numRuns: 3000 },
  );
});
