import { steer, taskKey } from './steer.ts';

export default function answer(story: string, words: string[], options: { json?: boolean }): Promise<void> {
  return steer(options, (state) => {
    const task = taskKey(state, story);
    return {
      request: { type: 'answered', task, text: words.join(' ') },
      said: `The next attempt at ${task} will be given your answer.`,
    };
  });
}
