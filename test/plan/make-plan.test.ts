import { describe, expect, test } from 'vitest';
import { scoreComplexity } from '../../src/plan/complexity.ts';
import { findStory, storyTexts } from '../../src/plan/make-plan.ts';
import { epics, fixture, keysOf, needsOf, noticesOf, project } from './project.ts';

describe('selection', () => {
  const BOARD = ['1-1-a: done', '1-2-b', '2-1-c: done', '2-2-d', '2-10-e: review', '3-1-f'];

  test.each([
    ['', 'cde'],
    ['all', 'abcdef'],
    ['next', 'e'],
    ['2.10', 'e'],
    ['2-1', 'c'],
    ['3-1-F 1.2 1.2', 'bf'],
    ['1.2..2.2', 'bcd'],
    ['Epic-1,3', 'abf'],
  ])('%j selects %s', async (words, expected) => {
    const plan = await project(BOARD).plan(words.split(' ').filter(Boolean));
    expect(
      keysOf(plan)
        .map((key) => key.at(-1))
        .join(''),
    ).toBe(expected);
  });

  test('names every mistake at once', async () => {
    await expect(project(BOARD).plan(['2-2-x', 'epic-9', '2.2..1.1'])).rejects.toThrow(
      /Did you mean "2-2-d".*no epic "epic-9".*Select 1.1..2.2/s,
    );
  });

  test('landed stories count as done, and an epic finishes only with all its open stories', async () => {
    const { plan } = project(BOARD);
    expect(keysOf(await plan([], { finished: new Set(['2-2-d', '2-10-e']) }))).toEqual(['1-1-a', '1-2-b']);
    expect((await plan(['1.2', '2.2'])).epics.map(({ finishes }) => finishes)).toEqual([true, false]);
  });

  test('next passes over a story that waits for a later one', async () => {
    const { plan } = project(['1-1-a', '1-2-b'], { 'docs/epics.md': epics({ '1.1 A': '1.2' }) });
    expect(keysOf(await plan(['next']))).toEqual(['1-2-b']);
  });

  test('a number that two stories have is refused', () => {
    const stories = [
      { key: 'web-1-1-a', number: '1.1' },
      { key: 'app-1-1-a', number: '1.1' },
    ];
    expect(() => findStory(stories, '1.1')).toThrow('web-1-1-a or app-1-1-a');
    expect(findStory(stories, 'app-1.1')).toBe(stories[1]);
  });
});

describe('needs', () => {
  test('board order passes over what will not run, and does not rest on finished stories', async () => {
    const board = [
      '1-1-a',
      '1-2-b: done',
      '1-3-c: cancelled',
      '1-4-d: pondering',
      '1-5-e',
      '1-5-e: done',
      '1-6-f',
      'spike-x',
    ];
    const plan = await project(['epic-1', ...board]).plan();
    expect(needsOf(plan)).toMatchObject({ '1-2-b': ['1-1-a'], '1-4-d': [], '1-6-f': ['1-1-a', '1-2-b'] });
    expect(noticesOf(plan)).toMatch(/unknown status "pondering".*1-5-e.*spike-x.*plan --infer all/s);
  });

  test('the epics and the board come before the plan file, which comes before order', async () => {
    const { plan } = project(
      ['1-1-a', '1-2-b', '1-10-c:\n    status: backlog\n    depends_on: ["1-1-a"]', '1-11-d', '1-12-e'],
      {
        'docs/epics.md': epics({ '1.2 B': 'None', '1.12 E': 'The login' }),
        '.storyloop/plan.yaml': 'needs:\n  1.2: [1.1]\n  1.10: []\n  1.1: []\n  1.11: [1.10]\n',
      },
    );
    expect((await plan()).stories.map(({ needs, source }) => [source.kind, source.line, ...needs])).toEqual([
      ['plan', 4],
      ['epics', 2],
      ['board', 4, '1-1-a'],
      ['plan', 5, '1-10-c'],
      ['order', undefined, '1-2-b', '1-11-d'],
    ]);
  });

  test('a cycle is named, and stops only a run that it concerns', async () => {
    const { plan } = project(['1-1-pay', '2-1-fraud-rules', '2-2-order-audit'], {
      'docs/epics.md': fixture('23-epics-cycle.md'),
    });
    await expect(plan()).rejects.toThrow(/docs\/epics.md:4: .*1-1-pay needs 2-2-order-audit needs 1-1-pay/);
    expect((await plan(['2.1'])).notices).toEqual([]);
    expect(noticesOf(await plan(['all'], { finished: new Set(['1-1-pay']) }))).toContain('cycle');
  });

  test('an unknown story is named, and stops only a run that it concerns', async () => {
    const { plan } = project(['1-1-a', '1-2-b'], { 'docs/epics.md': epics({ '1.1 A': 'Story 7.7' }) });
    await expect(plan()).rejects.toThrow('docs/epics.md:2: 1-1-a needs story 7.7');
    expect(keysOf(await plan(['1.2']))).toEqual(['1-2-b']);
  });

  test('an unselected need names a selection that works', async () => {
    const { plan } = project(['1-1-a', '1-2-b', '1-3-c: cancelled', '2-1-d'], {
      'docs/epics.md': epics({ '1.2 B': '1.1', '2.1 D': '1.2, 1.3' }),
    });
    await expect(plan(['epic-2'])).rejects.toThrow('storyloop run 1-1-a 1-2-b epic-2');
    expect(needsOf(await plan(['1-1-a', '1-2-b', 'epic-2']))['2-1-d']).toEqual(['1-2-b']);
  });

  test('a number stays within its product', async () => {
    const text = epics({ '1.1 Setup': '', '1.2 Home': 'Story 1.1, Epic 1' });
    const board = ['web-epic-1', 'web-1-1-setup', 'web-1-2-home', 'app-epic-1', 'app-1-1-setup', 'app-1-2-home'];
    const plan = await project(board, { 'docs/epics-app.md': text }).plan();
    expect(plan.stories.map(({ source }) => source.kind)).toEqual(['order', 'order', 'order', 'epics']);
    expect(needsOf(plan)['app-1-2-home']).toEqual(['app-1-1-setup']);
  });

  test('too many needs are refused by the name of the limit', async () => {
    const numbers = Array.from({ length: 1500 }, (_, index) => index + 1);
    const text = epics(Object.fromEntries(numbers.map((n) => [`1.${n} X`, 'All previous'])));
    await expect(
      project(
        numbers.map((n) => `1-${n}-x`),
        { 'docs/epics.md': text },
      ).plan(),
    ).rejects.toThrow('limit of 1000000 declared needs');
  });
});

test("a story's text is found again after the epics have shifted", async () => {
  const { dir, plan, write } = project(['1-1-a', '1-2-b'], { 'docs/epics.md': epics({ '1.1 A': 'None' }) });
  const { stories } = await plan();
  write('docs/epics.md', epics({ '1.0 Z': '', '1.1 A': 'None' }));
  expect(stories.map(({ key }) => storyTexts(dir, stories).get(key))).toEqual([
    '### Story 1.1: A\n**Prerequisites:** None',
    '',
  ]);
});

test('complexity grows with criteria and hard subjects', () => {
  const criteria = '**Given** a kite\n'.repeat(6);
  const texts = ['', 'Rename a label', criteria, `${criteria}OAuth, payments and a migration`];
  expect(texts.map(scoreComplexity)).toEqual(['medium', 'low', 'medium', 'high']);
});
