import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { apply, beginState, decide } from './internals.mjs';
import { ROOT, sprintProject } from './project.mjs';

const STEPS = ['create', 'dev', 'review'];
const GRAPHS = join(ROOT, 'bench/graphs');

/** Runs each graph with even and with varied step times, `atOnce` of them at a time. */
export function measureSprints({ only = '', stepTimes = ['even', 'varied'], atOnce = 1, onResult }) {
  const limit = pLimit(atOnce);
  const names = readdirSync(GRAPHS).filter((name) => name.endsWith('.json') && new RegExp(only).test(name));
  return Promise.all(
    stepTimes.flatMap((durations) =>
      names.map(async (name) => {
        const result = await limit(() => measure(name, durations));
        onResult(result);
        return result;
      }),
    ),
  );
}

async function measure(file, durations) {
  const graph = JSON.parse(readFileSync(join(GRAPHS, file), 'utf8'));
  const keyOf = (id) => `${id.replace('.', '-')}-story`;
  const random = seeded(file);
  const length = () => (durations === 'even' ? 2 : +(0.5 + 3 * random()).toFixed(2));
  const stories = graph.stories.map(({ id, deps }) => ({
    key: keyOf(id),
    needs: deps.map(keyOf),
    seconds: Object.fromEntries(STEPS.map((step) => [step, length()])),
  }));
  const project = sprintProject(stories);
  try {
    const { ms } = await project.cli(['run', 'all', '--jobs', '4']);
    if (Number(project.git('rev-list', '--count', 'HEAD')) !== stories.length + 1)
      throw new Error(`${file}: not every story landed.`);
    const serial = stories.flatMap(({ seconds }) => Object.values(seconds)).reduce((sum, each) => sum + each);
    const ideal = withoutOverhead(project.events()[0], stories);
    const name = file.replace(/^\w+-|\.json$/g, '');
    return { name, source: graph.source, stories: stories.length, durations, serial, ideal, actual: ms / 1000 };
  } finally {
    project.remove();
  }
}

/** The same scheduler on the same run, where only the agents take time. */
function withoutOverhead(started, stories) {
  const state = beginState(started);
  const endsAt = new Map();
  let now = 0;
  for (;;) {
    const { start, over } = decide(state, { now, elapsed: now, live: new Map() });
    if (over) return now;
    for (const attempt of start) {
      apply(state, { type: 'attempt-started', ...attempt, at: now, elapsed: now });
      endsAt.set(attempt.id, now + (stories.find(({ key }) => key === attempt.task).seconds[attempt.step] ?? 0));
    }
    const [id, at] = [...endsAt].reduce((first, each) => (each[1] < first[1] ? each : first));
    now = at;
    endsAt.delete(id);
    apply(state, { type: 'attempt-ended', id, outcome: { kind: 'passed' }, ms: 0, at: now, elapsed: now });
  }
}

function seeded(text) {
  let state = [...text].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % 2147483647, 7);
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}
