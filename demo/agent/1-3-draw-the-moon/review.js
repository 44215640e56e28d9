export const file = 'src/draw.js';

export const probes = [
  {
    claim: 'AC 1: the full moon has no shadow',
    holds: ({ draw }) => draw(0.5).includes('@') && !draw(0.5).includes('.'),
    finding: 'AC 1 fails: the full moon is not all lit',
  },
  {
    claim: 'AC 2: a thin waxing crescent is on the right',
    holds: ({ draw }) => draw(0.1).includes('.@') && !draw(0.1).includes('@.'),
    finding: 'AC 2 fails: at phase 0.1 the light is not on the right',
  },
];
