import { steer, taskKey } from './steer.ts';

export default function skip(story: string, options: { json?: boolean }): Promise<void> {
  return steer(options, (state) => {
    const task = taskKey(state, story);
    const freed = [...state.open]
      .filter(({ needs, plan }) => plan.kind === 'story' && needs.includes(task))
      .map(({ plan }) => plan.key);
    const after = freed.length > 0 ? ` These will now go on without it: ${freed.join(', ')}.` : '';
    return {
      request: { type: 'skipped', task, reason: 'You skipped it.' },
      said: `${task} is skipped, and any work of its is kept.${after}`,
    };
  });
}
