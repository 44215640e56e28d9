import fc from 'fast-check';
import { expect, test } from 'vitest';
import { forecast } from '../../src/plan/critical-path.ts';
import { closure, findCycles } from '../../src/plan/graph.ts';
import { planNeeds } from '../../src/plan/needs.ts';
import { isRunnable } from '../../src/plan/runnable.ts';

/** Needs point to lower ranks, so they have no cycle but run both ways along the board. */
const sprints = fc
  .array(
    fc.record({
      status: fc.constantFrom('backlog', 'backlog', 'review', 'done', 'pondering'),
      rank: fc.nat(20),
      isPartial: fc.boolean(),
      picks: fc.option(fc.uniqueArray(fc.nat(11), { maxLength: 3 }), { freq: 2 }),
    }),
    { maxLength: 12, size: 'max' },
  )
  .map((all) =>
    all.map(({ status, rank, picks, isPartial }, index) => ({
      key: `${index}`,
      status,
      dropped: false,
      isPartial,
      declared: picks?.filter((pick) => all[pick]?.rank < rank).map(String),
    })),
  );

const needsFor = (stories) =>
  planNeeds(stories, ({ declared, isPartial }) => ({
    needs: new Map(declared?.map((key) => [key, {}])),
    source: { kind: declared && !isPartial ? 'epics' : 'order' },
  }));

test('an undeclared story follows every earlier one that does not wait for it, and closes no cycle', () => {
  fc.assert(
    fc.property(sprints, (stories) => {
      const needs = needsFor(stories);
      const runnable = stories.filter(isRunnable);
      const live = (key) => needs.get(key).filter((need) => isRunnable(stories[need]));
      const follows = (a, b) => closure([a.key], live).has(b.key);
      expect(findCycles(new Map(runnable.map(({ key }) => [key, live(key)])))).toEqual([]);
      for (const [index, story] of runnable.entries()) {
        if (story.declared && !story.isPartial) {
          expect(needs.get(story.key)).toEqual(story.declared);
          continue;
        }
        expect(needs.get(story.key)).toEqual(expect.arrayContaining(story.declared ?? []));
        for (const need of needs.get(story.key).filter((key) => !story.declared?.includes(key)))
          expect(stories[need].status).not.toBe('pondering');
        for (const earlier of runnable.slice(0, index))
          expect(follows(story, earlier) || follows(earlier, story)).toBe(true);
      }
    }),
    { numRuns: 2000 },
  );
});

test('a long undeclared board is one chain', () => {
  const stories = Array.from({ length: 20_000 }, (_, index) => ({ key: `${index}`, status: 'backlog' }));
  expect([...needsFor(stories).values()].flat()).toHaveLength(19_999);
});

test('a tangle whose order would take quadratic time is refused by the name of the limit', () => {
  const stories = Array.from({ length: 6001 }, (_, n) => ({
    key: `${n}`,
    status: 'backlog',
    declared: n % 2 === 1 ? undefined : n === 0 ? ['6000'] : [`${n - 1}`, ...(n > 2 ? [`${n - 2}`] : [])],
  }));
  expect(() => needsFor(stories)).toThrow('limit of 2000000 waits');
});

test('the forecast is a real chain, and within what the jobs and that chain allow', () => {
  fc.assert(
    fc.property(sprints, fc.integer({ min: 1, max: 5 }), (all, jobs) => {
      const stories = all.map((story) => ({ ...story, status: 'backlog', needs: story.declared ?? [] }));
      fc.pre(stories.length > 0);
      const { criticalPath, speedUp } = forecast({ stories }, jobs);
      for (const [index, key] of criticalPath.slice(1).entries())
        expect(stories[key].needs).toContain(criticalPath[index]);
      expect(speedUp).toBeGreaterThanOrEqual(1);
      expect(speedUp).toBeLessThanOrEqual(Math.min(jobs, stories.length / criticalPath.length));
    }),
  );
});

test('the forecast starts the longest path first', () => {
  const stories = Object.entries({ a: [], b: [], c: [], d: [], e: ['d'], f: ['e'] }).map(([key, needs]) => ({
    key,
    needs,
    status: 'backlog',
  }));
  expect(forecast({ stories }, 2)).toEqual({ criticalPath: ['d', 'e', 'f'], speedUp: 2 });
});
