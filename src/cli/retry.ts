import { steer, taskKey } from './steer.ts';

export default function retry(story: string, options: { from?: string; json?: boolean }): Promise<void> {
  return steer(options, (state) => {
    const task = taskKey(state, story);
    const { from } = options;
    return {
      request: { type: 'retried', task, from },
      said: `${task} will be tried again${from ? `, from ${from}` : ''}.`,
    };
  });
}
