export const file = 'src/full-moon.js';

const hoursOff = ({ nextFullMoon }, from, real) => Math.abs(nextFullMoon(new Date(from)) - new Date(real)) / 3_600_000;

export const probes = [
  {
    claim: 'AC 1: it finds the full moon of July 2018 to within a day',
    holds: (code) => hoursOff(code, '2018-07-10', '2018-07-27T20:20Z') < 24,
    finding: 'AC 1 fails: the full moon of 2018-07-27 is missed by over a day',
  },
  {
    claim: 'AC 2: two days after that, it finds the next',
    holds: (code) => hoursOff(code, '2018-07-30', '2018-08-26T11:56Z') < 24,
    finding: 'AC 2 fails: from 2018-07-30 it does not find 2018-08-26',
  },
  {
    claim: 'beyond the criteria: it is right to the hour',
    holds: (code) => hoursOff(code, '2018-07-10', '2018-07-27T20:20Z') < 1,
    finding: 'The mean cycle is some hours off, so a full moon near midnight can get the wrong day',
    minor: true,
  },
];
