export const meta = {
  name: 'find-bugs',
  description: 'Find bugs until two rounds add nothing, with independent refuters voting on each',
  phases: [{ title: 'Find' }, { title: 'Refute' }],
};

// storyloop workflow find-bugs.js --args '{"scope": "src/api", "rounds": 6}'
const { scope = 'this project', rounds = 8 } = args ?? {};

const ANGLES = ['wrong results on edge cases', 'error handling and cleanup', 'ordering and concurrency'];
const REFUTERS = ['tracing the callers', 'reading the tests', 'working through a concrete input'];
const text = { type: 'string' };
const BUGS = {
  type: 'object',
  required: ['bugs'],
  properties: {
    bugs: {
      type: 'array',
      items: {
        type: 'object',
        required: ['file', 'line', 'claim'],
        properties: { file: text, line: { type: 'integer' }, claim: text },
      },
    },
  },
};
const VOTE = { type: 'object', required: ['refuted', 'why'], properties: { refuted: { type: 'boolean' }, why: text } };

// Refuted claims stay in here too, or every round would find them again.
const seen = new Map();
const result = { confirmed: [], refuted: [], undecided: [], exhausted: false };
let quietRounds = 0;

for (let round = 1; round <= rounds && quietRounds < 2; round++) {
  phase('Find');
  const reports = await parallel(ANGLES.map((angle) => () => find(angle, round)));
  const fresh = [];
  for (const bug of reports.flatMap((report) => report?.bugs ?? [])) {
    const place = `${bug.file}:${bug.line}`;
    if (!seen.has(place)) fresh.push(bug);
    seen.set(place, bug);
  }
  // A finder that failed has not shown that there is nothing to find.
  quietRounds = fresh.length === 0 && reports.every(Boolean) ? quietRounds + 1 : 0;
  log(`Round ${round}: ${fresh.length} new`);
  if (fresh.length === 0) continue;

  phase('Refute');
  for (const { verdict, bug } of await pipeline(fresh, judge)) result[verdict].push(bug);
}

result.exhausted = quietRounds === 2;
if (!result.exhausted) log(`Stopped after ${rounds} rounds, and there may be more to find.`);
return result;

function find(angle, round) {
  return agent(
    `Round ${round}. Look for bugs in ${scope}, of this kind: ${angle}. Report only what you can point to.
These are known already: ${JSON.stringify([...seen.values()])}`,
    { label: `find: ${angle}`, schema: BUGS, agentType: 'Explore' },
  );
}

async function judge(bug) {
  const votes = await parallel(
    REFUTERS.map(
      (method) => () =>
        agent(`Try to refute this bug report by ${method}: ${JSON.stringify(bug)}`, {
          label: `refute: ${bug.file}:${bug.line}`,
          schema: VOTE,
          agentType: 'Explore',
        }),
    ),
  );
  const wins = (refuted) => votes.filter((vote) => vote?.refuted === refuted).length > REFUTERS.length / 2;
  return { bug, verdict: wins(false) ? 'confirmed' : wins(true) ? 'refuted' : 'undecided' };
}
