const [WIDTH, LEFT, TOP, ROW, PER_TIMES] = [760, 230, 78, 26, 125];

/** The README's chart, of the runs with varied step times. */
export function drawChart(results) {
  const rows = results
    .filter(({ durations }) => durations === 'varied')
    .sort((a, b) => b.serial / b.actual - a.serial / a.actual);
  const bottom = TOP + rows.length * ROW;
  const x = (times) => (LEFT + times * PER_TIMES).toFixed(1);
  const grid = [1, 2, 3, 4].map(
    (times) =>
      `<line x1="${x(times)}" x2="${x(times)}" y1="${TOP - 6}" y2="${bottom}" stroke="#d8dee4"/>` +
      `<text x="${x(times)}" y="${bottom + 16}" text-anchor="middle" fill="#59636e">${times === 1 ? 'one at a time' : `${times}×`}</text>`,
  );
  const bars = rows.map(({ name, source, stories, serial, ideal, actual }, at) => {
    const y = TOP + at * ROW;
    const times = serial / actual;
    return (
      `<text x="${LEFT - 10}" y="${y + 13}" text-anchor="end">${name} <tspan fill="#59636e">(${stories})</tspan></text>` +
      `<rect x="${LEFT}" y="${y}" width="${(times * PER_TIMES).toFixed(1)}" height="18" rx="3" fill="${source === 'declared' ? '#3b5bdb' : '#0c8599'}"/>` +
      `<text x="${x(times) - 6}" y="${y + 13}" text-anchor="end" fill="#fff" font-weight="600">${times.toFixed(2)}×</text>` +
      `<line x1="${x(serial / ideal)}" x2="${x(serial / ideal)}" y1="${y - 2}" y2="${y + 20}" stroke="#1f2328" stroke-width="2"/>`
    );
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${bottom + 30}" font-family="Inter, system-ui, sans-serif" font-size="13" fill="#1f2328">
<title>Speed-up of each sprint over one story at a time</title>
<rect width="100%" height="100%" rx="8" fill="#fff"/>
<text x="16" y="26" font-size="15" font-weight="600">Speed-up on the graphs of real sprints (stories), with 4 jobs and scripted agents</text>
<rect x="16" y="40" width="12" height="12" rx="2" fill="#3b5bdb"/><text x="34" y="51">declared in the epics</text>
<rect x="190" y="40" width="12" height="12" rx="2" fill="#0c8599"/><text x="208" y="51">inferred by a model</text>
<line x1="360" x2="360" y1="38" y2="54" stroke="#1f2328" stroke-width="2"/><text x="370" y="51">the same schedule with no overhead</text>
${[...grid, ...bars].join('\n')}
</svg>
`;
}
