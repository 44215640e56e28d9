import { expect, onTestFinished, test, vi } from 'vitest';
import { startAwakeClock } from '../../src/system/awake-clock.ts';

test('counts time awake, not time asleep or after it is stopped', () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  let now = 0;
  const spy = vi.spyOn(performance, 'now').mockImplementation(() => now);
  onTestFinished(() => spy.mockRestore());
  const clock = startAwakeClock();
  for (; now < 10_000; now += 100) vi.advanceTimersByTime(100);
  expect(clock.elapsed()).toBe(10_000);
  now += 3_600_000;
  clock.stop();
  now += 500;
  expect(clock.elapsed()).toBe(11_000);
});
