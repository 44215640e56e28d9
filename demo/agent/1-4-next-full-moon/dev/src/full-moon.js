import { CYCLE_MS, phaseOn } from './phase.js';

export function nextFullMoon(date) {
  const cyclesToGo = (1.5 - phaseOn(date)) % 1;
  return new Date(date.getTime() + cyclesToGo * CYCLE_MS);
}
