import { askingKey, steer } from './steer.ts';

export default function approve(story: string | undefined, options: { json?: boolean }): Promise<void> {
  return steer(options, (state) => {
    const task = askingKey(state, story);
    return { request: { type: 'approved', task }, said: `${task} is approved.` };
  });
}
