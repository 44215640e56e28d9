import { formatDay } from './days.js';
import { draw } from './draw.js';
import { nextFullMoon } from './full-moon.js';
import { nameOf } from './name.js';
import { phaseOn } from './phase.js';

export function almanac(date) {
  const phase = phaseOn(date);
  return `${draw(phase)}\n\n${formatDay(date)}: ${nameOf(phase)}\nNext full moon: ${formatDay(nextFullMoon(date))}`;
}
