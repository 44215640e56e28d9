const NAMES = [
  'new moon',
  'waxing crescent',
  'first quarter',
  'waxing gibbous',
  'full moon',
  'waning gibbous',
  'last quarter',
  'waning crescent',
];

export function nameOf(phase) {
  return NAMES[Math.round(phase * NAMES.length) % NAMES.length];
}
