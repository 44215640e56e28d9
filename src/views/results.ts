import type { Json } from '../core/terms.ts';
import { joined } from '../text/lists.ts';
import { clip, oneLine, plain } from '../text/plain.ts';
import type { RunView } from './run-view.ts';

/** What a script returned, and what the last steps outside the stories gave, uncut. */
export function wholeResults({ result, tasks }: RunView): string {
  const ofSteps = tasks.flatMap((task) =>
    Object.entries(task.results ?? {}).map(([step, value]) => {
      const name = task.key === 'run' ? step : `${task.key}/${step}`;
      return `Result of ${oneLine(name)}\n${resultText(value)}`;
    }),
  );
  return joined('\n\n', result !== undefined && `Result\n${resultText(result)}`, ...ofSteps);
}

/** A line for each, as there may be many stories. */
export function storyResults({ stories }: RunView): string[] {
  return stories.flatMap(({ key, results = {} }) =>
    Object.entries(results).map(([step, value]) => `${oneLine(`${key}/${step}`)}: ${clip(resultText(value), 200)}`),
  );
}

export function resultText(value: Json): string {
  return plain(typeof value === 'string' ? value : JSON.stringify(value, undefined, 2));
}
