import { createSprint } from '../rig/sprint.ts';

export const scriptOf = (body, name = 'probe') =>
  `export const meta = { name: '${name}', description: 'A test' }\n${body}\n`;

/** What a script asked of the puppet, without the frame around it. */
const taskOf = (call) => /^# Task\n\n([\s\S]*?)\n(\n# |$)/m.exec(call.prompt)?.[1];

/**
 * A project with no board and the script `probe.js`. The puppet answers a task with its text in capitals, unless `on`
 * has a rule for it. `hold` hands the next call with that task to the test, still running.
 */
export async function createWorkflow(body, { files = {}, ...options } = {}) {
  const project = await createSprint({ board: null, files: { 'probe.js': scriptOf(body), ...files }, ...options });
  const rules = new Map();
  project.puppet.on('call', (call) => (rules.get(taskOf(call)) ?? shout)(call));
  return {
    ...project,
    tasks: () => project.puppet.calls.map(taskOf),
    on: (task, act) => void rules.set(task, act),
    hold: (task) =>
      new Promise((held) =>
        rules.set(task, (call) => {
          rules.delete(task);
          held({ ...call, answer: () => [shout(call), call.exit()] });
          return call.gone;
        }),
      ),
    rewrite: (text) => project.write('probe.js', scriptOf(text)),
    /** Runs storyloop, and returns its JSON document. */
    json: async (code, ...args) => JSON.parse((await project.exits(code, ...args, '--json')).stdout),
    logs: () => project.events().flatMap((event) => (event.type === 'logged' ? event.text : [])),
    ended: () => project.events().filter(({ type }) => type === 'attempt-ended').length,
  };
}

const shout = (call) => call.print(taskOf(call).toUpperCase());
