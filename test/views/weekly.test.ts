import { expect, test } from 'vitest';
import { parseBudgetFlags } from '../../src/config/flags.ts';
import { trackNews } from '../../src/notify/news.ts';
import { viewRun } from '../../src/views/run-view.ts';
import { summaryText } from '../../src/views/summary.ts';
import { frame, survey } from '../../src/views/terminal/frame.ts';
import { makeRun, stories } from './runs.ts';

function afterOneStory(flags) {
  const run = makeRun(stories(2), { budget: parseBudgetFlags(flags) });
  const tracker = trackNews(run);
  const news = [];
  run.listeners.push((event) => news.push(...tracker.on(event)));
  const id = run.start('1-1-story', 'dev');
  run.emit({ type: 'attempt-ended', id, outcome: { kind: 'passed' }, ms: 0, weekly: { percent: 83, resetsAt: 4e12 } });
  run.land('1-1-story');
  run.emit({ type: 'controller-ended' });
  return { state: run.state, moment: run.moment(), news };
}

test('every view shows the weekly allowance, says who reports none, and names the way on', () => {
  const { state, moment, news } = afterOneStory(['80%']);
  expect(viewRun(state, moment)).toMatchObject({ state: 'out of budget', next: 'storyloop resume --budget 90%' });
  const screen = frame(state, survey(state, moment), moment, { columns: 100, rows: 20 });
  for (const text of [summaryText(state, moment), screen.flat(2).join('')]) {
    expect(text).toContain('claude has used 83% of its weekly allowance (budget 80%)');
    expect(text).toContain('codex does not report a weekly allowance');
  }
  expect(news).toMatchObject([{ event: 'budget', headline: 'claude reached the weekly budget of 80%' }]);
});

test('with no such budget, only what is reported is shown', () => {
  const { state, moment, news } = afterOneStory([]);
  expect(viewRun(state, moment).weekly).toEqual([{ agent: 'claude', percent: 83, resetsAt: 4e12 }]);
  expect(news).toEqual([]);
});

test.each(['0%', '101%', '%', '-5%'])('%s is no budget', (flag) => {
  expect(() => parseBudgetFlags([flag])).toThrow('80% of the weekly allowance');
});
