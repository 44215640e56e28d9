export const file = 'src/phase.js';

export const probes = [
  {
    claim: 'AC 1: the moon is full at the lunar eclipse of July 2018',
    holds: ({ phaseOn }) => Math.abs(phaseOn(new Date('2018-07-27T20:20:00Z')) - 0.5) < 0.03,
    finding: 'AC 1 fails: the moon is not full on 2018-07-27',
  },
  {
    claim: 'AC 2: the phase is not negative on the day Apollo 11 landed',
    holds: ({ phaseOn }) => phaseOn(new Date('1969-07-20T20:17:00Z')) >= 0,
    finding: 'AC 2 fails: the phase is negative for dates before 2000, such as 1969-07-20',
  },
];
