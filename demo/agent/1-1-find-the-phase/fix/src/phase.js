import { DAY_MS } from './days.js';

export const CYCLE_MS = 29.530588853 * DAY_MS;
const KNOWN_NEW_MOON = Date.parse('2000-01-06T18:14:00Z');

/** How far the moon is through its cycle: 0 is new and 0.5 is full. */
export function phaseOn(date) {
  const cycles = (date.getTime() - KNOWN_NEW_MOON) / CYCLE_MS;
  // Not `% 1`, which is negative before the known new moon.
  return cycles - Math.floor(cycles);
}
