import type { StepRule } from '../core/run-plan.ts';
import { packagePath } from '../installation.ts';
import { readInput } from '../limits.ts';
import { flowsOf } from '../loop/flows.ts';
import { withLandings } from '../loop/landings.ts';
import type { Loop, Step } from '../loop/loop.ts';
import { defaultStep } from '../loop/step-file.ts';
import { oneLine } from '../text/plain.ts';
import type { Script } from './parse.ts';

export const CALL_FLOWS = { text: 'call', structured: 'call with a schema' };
export const CALL_STEP = 'call';

/** As many as Claude Code gives a result to fit its schema. */
const STRUCTURED_ATTEMPTS = 5;

/** The script and its landing. The step of its calls is optional, which keeps it out of the script's own flow. */
export function scriptLoop({ name: given, file }: Pick<Script, 'name' | 'file'>): Loop {
  const name = oneLine(given);
  const step = (id: string): Step => ({ ...defaultStep(id, file), scope: 'run', stage: 'run-start' });
  const script: Step = { ...step('script'), kind: 'script', attempts: 1, gate: [{ name: 'verify', args: null }] };
  const call: Step = { ...step(CALL_STEP), optional: true, body: '{{ input.prompt }}' };
  return {
    name,
    steps: [...withLandings([script], name, () => {}), call],
    frame: readInput(packagePath('steps', 'engine', 'call-frame.md'), 'step file'),
    skills: {},
  };
}

export function callFlows(loop: Loop): Record<string, StepRule[]> {
  const rules = Object.values(flowsOf({ ...loop, steps: loop.steps.filter(({ id }) => id === CALL_STEP) }, [])).flat();
  return {
    [CALL_FLOWS.text]: rules,
    [CALL_FLOWS.structured]: rules.map((rule) => ({ ...rule, attempts: STRUCTURED_ATTEMPTS })),
  };
}
