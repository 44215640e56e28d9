const ROWS = 11;
const COLUMNS = 2 * ROWS;

/** The moon as seen from the northern hemisphere: `@` is lit and `.` is dark. */
export function draw(phase) {
  const line = (y) => centres(COLUMNS).map((x) => shade(x, y, phase));
  return centres(ROWS)
    .map((y) => line(y).join('').trimEnd())
    .join('\n');
}

function centres(count) {
  return Array.from({ length: count }, (_, cell) => (2 * cell + 1) / count - 1);
}

function shade(x, y, phase) {
  const rim = Math.sqrt(1 - y * y);
  if (Math.abs(x) >= rim) return ' ';
  const shadowEdge = rim * Math.cos(2 * Math.PI * phase);
  return (phase < 0.5 ? x : -x) > shadowEdge ? '@' : '.';
}
