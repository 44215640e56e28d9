import { expect, test } from 'vitest';
import { steeringOfTask } from '../../src/page/offers.ts';
import { buildReport, narrowReport } from '../../src/report/build.ts';
import { reportMarkdown, storyMarkdown } from '../../src/report/markdown.ts';
import { viewRun } from '../../src/views/run-view.ts';
import { summaryText } from '../../src/views/summary.ts';
import { undosIn } from '../../src/views/undos.ts';
import { ACTS_ON_TERMINAL, HOSTILE, hostileRun, makeRun, story, troubledRun } from '../views/runs.ts';

const reportOf = (run, records = {}) => buildReport(run.state, run.moment(), new Map(Object.entries(records)));
const STORY = '## Acceptance Criteria\n\n1. It adds\n2. It pays\n\n### Verdicts\n\n- met: It adds: add.test.js\n';

test('it opens with what needs a person, and of the parked stories with the one that holds up most', () => {
  const run = troubledRun();
  run.emit({ type: 'paused' });
  const report = reportOf(run);
  expect(report.needsYou.map(({ kind, task }) => [kind, task])).toEqual([
    ['run', undefined],
    ['delivery', undefined],
    ['parked', '1-3-refunds'],
    ['parked', '1-4-search'],
    ['parked', '1-8-release'],
    ['task for a person', '1-1-cart'],
  ]);
  const [, needs] = reportMarkdown(report).split(/^## /m);
  expect(needs).toMatch(
    /^Needs you\n.*holds up 1 story.*Which account pays refunds.*`storyloop answer 1-3-refunds "…"`/s,
  );
  expect(narrowReport(report, ['1-1-cart']).needsYou.map(({ kind }) => kind)).toEqual(['task for a person']);
  expect(storyMarkdown(narrowReport(report, ['1-2-checkout']))).toMatch(/not on main yet.*and not delivered/s);
});

test('verdicts count only once a review has judged, and an unjudged criterion is not counted as met', () => {
  const run = makeRun([story('1-1-a')]);
  run.state.tasks.get('1-1-a').steps.get('review').rule = { id: 'review', role: 'main', needs: [], vouches: true };
  const records = { '1-1-a': { story: STORY } };
  run.step('1-1-a', 'dev');
  expect(reportMarkdown(reportOf(run, records))).toContain('| 2 criteria, no verdict |');
  run.land('1-1-a');
  expect(reportMarkdown(reportOf(run, records))).toMatch(
    /1 of 2 met.*✓ Met: It adds\n {2}- add.test.js\n- No verdict: It pays/s,
  );
});

test('it does not say that there are no new dependencies where the story is silent, or where a manifest changed', () => {
  const run = makeRun([story('1-1-a')]);
  run.land('1-1-a');
  const line = (text, path, kind) =>
    /New dependencies: (.*)/.exec(
      reportMarkdown(reportOf(run, { '1-1-a': { story: text, files: [{ path, kind, added: 1, removed: 0 }] } })),
    )[1];
  const none = '## New dependencies\n\nNone.\n';
  expect(line(none, 'a.js', 'code')).toBe('none.');
  expect(line(STORY, 'a.js', 'code')).toBe('none are named.');
  expect(line(none, 'package.json', 'manifest')).toBe('none are named. It changes `package.json`.');
});

test('what agents wrote acts on no terminal and opens no tag or heading', () => {
  const sections = ['What was built', 'How to try it', 'Decisions', 'New dependencies', 'Acceptance Criteria'];
  const text = sections.map((heading) => `## ${heading}\n\n${HOSTILE}\n### Needs nobody\n`).join('\n');
  const markdown = reportMarkdown(reportOf(hostileRun(), { '1-1-a': { story: text } }));
  expect(markdown).not.toMatch(ACTS_ON_TERMINAL);
  expect(markdown.replace(/ ``` .* ``` /g, '')).not.toMatch(/(?<!\\)<script|^### /m);
  expect(markdown).toContain('\\<script>');
});

test('a finding that the developer disputed is not called mended', () => {
  const run = makeRun([story('1-1-a')]);
  run.land('1-1-a');
  const notes = {
    falls: '  Added a tail.',
    sinks: '  - **Not mended:** it floats,\n    see the test.',
    leaks: '  Mistaken: no.',
  };
  const text = Object.entries(notes).map(([fault, note]) => `- [x] [Review][Patch] It ${fault}\n${note}\n`);
  expect(reportMarkdown(reportOf(run, { '1-1-a': { story: text.join('') } }))).toContain(
    '- Mended: It falls\n- Disputed, and not mended: It sinks\n  - it floats, see the test.\n- Disputed, and not mended: It leaks',
  );
});

test('the commit of a first board is not called unverified', () => {
  const run = makeRun([story('1-1-a'), story('1-2-b')]);
  for (const key of ['1-1-a', '1-2-b']) {
    run.land(key);
    for (const step of run.state.tasks.get(key).steps.values())
      step.remarks = [{ kind: 'unverified', text: 'No tests.' }];
  }
  run.state.tasks.get('1-1-a').plan.flow = 'paperwork';
  expect(reportOf(run).stories.map(({ remarks }) => remarks.length)).toEqual([0, 1]);
});

test('a story that a later run has undone is not shown as plainly landed, unless it has landed again since', () => {
  const run = makeRun([story('1-1-a'), story('1-2-b')]);
  const undo = makeRun(['1-1-a', '1-2-b'].map((key) => story(`undo-${key}`, { change: { kind: 'undo', story: key } })));
  undo.state.plan.id = '2-test';
  run.land('1-1-a', { remarks: [{ kind: 'deferred task', text: 'Buy a domain' }] });
  undo.land('undo-1-1-a', { deliver: false });
  expect(undosIn(undo.state)).toEqual([]);
  undo.emit({ type: 'delivered', tasks: ['undo-1-1-a'] });
  undo.land('undo-1-2-b');
  undo.state.startedAt = run.moment().now + 1;
  run.land('1-2-b');

  const moment = { ...run.moment(), undos: undosIn(undo.state) };
  const report = buildReport(run.state, moment, new Map());
  expect(reportMarkdown(report)).toMatch(
    /\| Landed as 2abcdef, and undone in run 2 by 2abcdef \|.*\| Landed as 5abcdef on main \|/s,
  );
  expect(report.needsYou).toEqual([]);
  expect(report.progress).toMatch(/^2 of 2 stories done, 1 undone since /);
  expect(summaryText(run.state, moment)).toMatch(/1-1-a \(undone in run 2\)\n.*1-2-b\n/);
  const offers = viewRun(run.state, moment).stories.map((view) => steeringOfTask(run.state, view)?.offers);
  expect(offers).toEqual([undefined, ['rework', 'undo']]);

  undo.state.settings = { ...undo.state.settings, branch: 'try' };
  expect(summaryText(run.state, { ...moment, undos: undosIn(undo.state) })).not.toContain('undone');
});
