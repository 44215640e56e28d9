import { describe, expect, test } from 'vitest';
import { scoreComplexity } from '../../src/plan/complexity.ts';
import { findStory } from '../../src/plan/find-story.ts';
import { storyTexts } from '../../src/plan/story-text.ts';
import { epics, fixture, keysOf, needsOf, noticesOf, project } from './project.ts';

describe('selection', () => {
  const BOARD = ['1-1-a: done', '1-2-b', '2-1-c: done', '2-2-d', '2-10-e: review', '3-1-f'];

  test.each([
    ['', 'cde'],
    ['all', 'abcdef'],
    ['next', 'd'],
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

  test.each([
    [['epic-1: in-progress', '1-1-a: drafted', 'epic-2: in-progress', '2-1-b: drafted'], '1-1-a', ''],
    [['1-1-a', '1-2-b: drafted', '2-1-c'], '1-1-a', ''],
    [['1-1-a', '2-1-b', '3-1-c: in-progress'], '3-1-c', /2 open stories: 1-1-a, 2-1-b.*storyloop run epic-1 epic-2$/m],
    [['1-1-a: review', '2-1-b: done', '2-2-c'], '2-2-c', /1 open story: 1-1-a.*storyloop run epic-1$/m],
  ])('%j starts at %s, with or without next, and names what it passes over', async (board, first, named) => {
    for (const selection of [[], ['next']]) {
      const plan = await project(board).plan(selection);
      expect(plan.stories.find(({ status }) => status !== 'done').key).toBe(first);
      if (named) expect(noticesOf(plan)).toMatch(named);
      else expect(noticesOf(plan)).not.toContain('passes over');
    }
  });

  test('next takes the most urgent of the stories that can start, and that may be a prerequisite', async () => {
    const { plan, write } = project(['1-1-a', '2-1-b: done', '2-2-c', '2-3-d: review']);
    write('docs/epics.md', epics({ '2.3 D': 'None' }));
    expect(keysOf(await plan(['next']))).toEqual(['2-3-d']);
    write('docs/epics.md', epics({ '2.2 C': '1.1' }));
    expect(keysOf(await plan(['next']))).toEqual(['1-1-a']);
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
    expect(noticesOf(plan)).toMatch(/unknown status "pondering".*1-5-e.*spike-x.*list what each needs/s);
    expect(noticesOf(plan)).not.toMatch(/--infer|one at a time/);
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
    expect(noticesOf(await plan(['2.1']))).not.toContain('cycle');
    expect(noticesOf(await plan(['all'], { finished: new Set(['1-1-pay']) }))).toContain('cycle');
  });

  test.each(['Story 7.7', 'Epic 9.x'])('a need of %j, which is no story, is a note and board order', async (name) => {
    const { plan, write } = project(['1-1-a', '1-2-b', '1-3-c', '1-4-d'], {
      'docs/epics.md': epics({ '1.2 B': 'None', '1.3 C': `${name}, Story 1.4`, '1.4 D': 'None' }),
    });
    expect(needsOf(await plan())['1-3-c']).toEqual(['1-1-a', '1-2-b', '1-4-d']);
    expect((await plan()).notices).toContainEqual(
      expect.objectContaining({ line: 4, message: expect.stringContaining(`1-3-c needs ${name.toLowerCase()}`) }),
    );
    write('.storyloop/plan.yaml', 'needs:\n  1.3: [1.1]\n');
    expect(needsOf(await plan())['1-3-c']).toEqual(['1-1-a', '1-4-d']);
  });

  test('an unknown story in the plan file is refused, and stops only a run that it concerns', async () => {
    const { plan } = project(['1-1-a', '1-2-b'], { '.storyloop/plan.yaml': 'needs:\n  1.1: [7.7]\n' });
    await expect(plan()).rejects.toThrow('plan.yaml:2: 1-1-a needs story 7.7');
    expect(keysOf(await plan(['1.2']))).toEqual(['1-2-b']);
  });

  test('open prerequisites come along, and are named', async () => {
    const plan = await project(['1-1-a', '1-2-b', '1-3-c: cancelled', '1-4-e', '2-1-d'], {
      'docs/epics.md': epics({ '1.2 B': '1.1', '2.1 D': '1.2, 1.3' }),
    }).plan(['epic-2']);
    expect(needsOf(plan)).toEqual({ '1-1-a': [], '1-2-b': ['1-1-a'], '2-1-d': ['1-2-b'] });
    expect(noticesOf(plan)).toContain('open prerequisites: 1-1-a, 1-2-b.');
  });

  test.each([
    ['**Depends on:** None\n**Blocks:** Story 1.3 (the list)', ['1-3-c']],
    ['Depends on: none. Blocks: 1.3 and 2.1', ['1-3-c', '2-1-d']],
    ['**Blocks:** 1.3 | **Depends on:** None', ['1-3-c']],
    ['**Dependencies:**\n- Depends on: None\n- Blocks:\n  - Story 1.3', ['1-3-c']],
    ['**Dependencies:**\n- None\n- **Blocks**: Epic 2', ['2-1-d']],
    ['Prerequisites: None\n#### Blocks\n- Epic 1', ['1-3-c']],
    ['Prerequisites: None\nBlocks: all subsequent stories', ['1-3-c', '2-1-d']],
    ['Prerequisites: None\nBlocks: header and footer, as in Python 1.3', []],
    ['Prerequisites: None\nThe guard blocks 1.3 requests', []],
  ])('%j makes %j wait', async (text, waiting) => {
    const plan = await project(['1-1-a', '1-2-b', '1-3-c', '2-1-d'], {
      'docs/epics.md': `### Story 1.2: B\n${text}\n${epics({ '1.3 C': 'None', '2.1 D': 'None' })}`,
    }).plan();
    expect(needsOf(plan)['1-2-b']).toEqual([]);
    expect(plan.stories.filter(({ needs }) => needs.includes('1-2-b')).map(({ key }) => key)).toEqual(waiting);
  });

  test('a story that is only said to be blocked still follows the board, and a cycle names that line', async () => {
    const { plan, write } = project(['1-1-a', '1-2-b', '1-3-c:\n    status: backlog\n    blocks: [1.2]']);
    expect(needsOf(await plan())).toEqual({ '1-1-a': [], '1-2-b': ['1-1-a', '1-3-c'], '1-3-c': ['1-1-a'] });
    write('docs/epics.md', epics({ '1.3 C': '1.2' }));
    await expect(plan()).rejects.toThrow('at docs/sprint-status.yaml:4 or docs/epics.md:2');
  });

  test.each(['1-5a-x', '1-5A-x', '1-5-a-x'])('Story 1.5A is %s', async (key) => {
    const { plan } = project([key, '1-5-b-y', '1-6-z'], { 'docs/epics.md': epics({ '1.6 Z': 'Story 1.5A' }) });
    expect(needsOf(await plan())['1-6-z']).toEqual([key]);
    expect(keysOf(await plan(['1.5a']))).toEqual([key]);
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

test('stories with no text anywhere are named, in one note', async () => {
  const plan = await project(
    ['1-1-a', '1-2-b', '1-3-c:\n    status: backlog\n    description: C', '1-4-d: done', '1-5-e', '1-6-f', '2-1-g'],
    {
      'docs/epics.md': '## Epic 1: X\n#### 1.1: A\nText\n## Risks\n### 1.5: E\n### S2.1 G\nText',
      'docs/1-2-b.md': 'Text',
    },
  ).plan();
  expect(noticesOf(plan).match(/No text was found for [^:]*/g)).toEqual(['No text was found for 1-5-e, 1-6-f']);
});

test('many stories that cannot run make few notes', async () => {
  const many = (epic, status) => Array.from({ length: 30 }, (_, n) => `${epic}-${n + 1}-x: ${status}`);
  const { notices } = await project([...many(1, 'pondering'), ...many(2, 'done'), ...many(2, 'review')]).plan();
  expect(notices).toHaveLength(5);
  expect(notices[0].message).toContain('and 25 more have the unknown status "pondering"');
});
