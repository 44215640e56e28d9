export const file = 'src/name.js';

export const probes = [
  {
    claim: 'AC 1: a whole cycle has eight names',
    holds: ({ nameOf }) => new Set(Array.from({ length: 100 }, (_, step) => nameOf(step / 100))).size === 8,
    finding: 'AC 1 fails: a cycle does not have exactly eight names',
  },
  {
    claim: 'AC 2: 0.999 is a new moon',
    holds: ({ nameOf }) => nameOf(0.999) === 'new moon',
    finding: 'AC 2 fails: 0.999 is not a new moon',
  },
];
