import { almanac } from './src/almanac.js';
import { parseDay } from './src/days.js';

const [day] = process.argv.slice(2);
const date = day === undefined ? new Date() : parseDay(day);

if (date) {
  console.log(almanac(date));
} else {
  console.error('Usage: node moon.js [YYYY-MM-DD]');
  process.exitCode = 2;
}
