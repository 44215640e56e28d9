export const meta = {
  name: 'design-panel',
  description: 'Draft rival designs, have a panel score each, and write up the best',
  phases: [{ title: 'Draft' }, { title: 'Score' }, { title: 'Write' }],
};

// storyloop workflow design-panel.js --args '{"problem": "Offline sync for the mobile app"}'
const { problem, file = 'docs/design.md' } = args ?? {};
if (!problem) throw new Error(`Say what to design, with --args '{"problem": "…"}'.`);

const STANCES = ['the least code', 'the easiest to operate', 'the easiest to change later'];
const CRITERIA = ['correctness', 'cost to build', 'fit with this codebase'];
const SCORE = {
  type: 'object',
  required: ['score', 'why'],
  properties: { score: { type: 'integer', minimum: 1, maximum: 10 }, why: { type: 'string' } },
};

phase('Draft');
// Each design goes to the panel as soon as it is drafted, and no judge sees a rival or another judge's score.
const designs = await pipeline(
  STANCES,
  (stance) => agent(`Propose a design, aiming for ${stance}: ${problem}`, { label: `draft: ${stance}`, agentType: 'Plan' }),
  async (design, stance) => {
    const marks = await parallel(CRITERIA.map((criterion) => () => score(design, stance, criterion)));
    // A total with a mark missing cannot be compared with the others.
    return marks.every(Boolean) ? { stance, design, marks, total: marks.reduce((sum, { score }) => sum + score, 0) } : null;
  },
);
const ranked = designs.filter(Boolean).sort((a, b) => b.total - a.total);
if (ranked.length === 0) throw new Error('No design was drafted and scored.');
if (ranked.length < STANCES.length) log(`Only ${ranked.length} of ${STANCES.length} designs were scored in full.`);

phase('Write');
const written = await agent(
  `Write ${file} for this problem: ${problem}
Describe the first of these designs, take in what the judges liked in the others, and say why those lost.
${JSON.stringify(ranked)}`,
  { label: 'write up' },
);
if (written === null) throw new Error(`${file} was not written.`);
return { file, ranking: ranked.map(({ stance, total }) => ({ stance, total })) };

function score(design, stance, criterion) {
  return agent(`Score this design for ${criterion} alone.\nProblem: ${problem}\nDesign: ${design}`, {
    label: `score: ${stance}, ${criterion}`,
    phase: 'Score',
    schema: SCORE,
    agentType: 'Plan',
  });
}
