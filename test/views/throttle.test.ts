import { expect, onTestFinished, test, vi } from 'vitest';
import { throttle } from '../../src/views/throttle.ts';

test.each([
  [0, 600],
  [20, 32],
])('work that takes %i ms is done at most %i times in a minute of requests', (costMs, most) => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  let clock = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => clock);
  vi.spyOn(process, 'cpuUsage').mockReturnValue({ user: costMs * 1000, system: 0 });
  onTestFinished(() => {
    vi.restoreAllMocks();
    vi.useRealTimers();
  });
  const work = vi.fn(() => {
    clock += costMs;
  });
  const { request } = throttle(work, 100);
  for (let step = 0; step < 6000; step++) {
    request();
    clock += 10;
    vi.advanceTimersByTime(10);
  }
  expect(work.mock.calls.length).toBeLessThanOrEqual(most);
  expect(work.mock.calls.length).toBeGreaterThan(most * 0.8);
});
