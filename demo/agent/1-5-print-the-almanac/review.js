export const file = 'src/almanac.js';

export const probes = [
  {
    claim: 'AC 1: the parts agree on a date before 2000',
    holds: ({ almanac }) => /\.@.*crescent\nNext full moon: 1969-07-2[89]/s.test(almanac(new Date('1969-07-19'))),
    finding: 'AC 1 fails: 1969-07-19 should show a waxing crescent, with the full moon ten days later',
  },
];
