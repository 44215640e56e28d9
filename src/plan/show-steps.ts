import type { Stage, Step } from '../loop/loop.ts';
import { groupBy } from '../text/group-by.ts';
import { oneLine } from '../text/plain.ts';
import { mermaidLabel } from './show-mermaid.ts';

/** A step as a plan shows it. */
export interface OutlinedStep extends Pick<Step, 'id' | 'kind' | 'stage' | 'access' | 'run' | 'when' | 'repair'> {
  /** Direct needs, without landings and steps that will not run. */
  needs: string[];
  /** For its first attempt; outside story scope only, as each story has its own. */
  agents: string[];
}

const HEADINGS: Record<Stage, string> = {
  'run-start': 'Before the stories',
  'epic-start': 'Before each epic',
  story: 'For each story',
  'epic-end': 'After each epic',
  'run-end': 'After the stories',
};

/** A loop's steps under the headings of their stages, or under its name if it has only steps of run scope. */
export function stepsText(loop: string, steps: OutlinedStep[]): string {
  const width = Math.max(...steps.map(({ id }) => id.length));
  const line = (step: OutlinedStep): string => {
    const notes = [
      step.needs.length > 0 ? `after ${step.needs.join(', ')}` : 'can start',
      doer(step),
      step.access === 'read' && 'reads only',
      step.when && `when ${step.when}`,
      step.repair && `repaired by ${step.repair}`,
    ];
    return `  ${step.id.padEnd(width)}  ${oneLine(notes.filter(Boolean).join('; '))}`;
  };
  return sections(loop, steps)
    .flatMap(([heading, own]) => [`${oneLine(heading)}:`, ...own.map(line)])
    .join('\n');
}

/** Lines of a Mermaid flowchart. An arrow leads from a need to its dependent. */
export function stepsMermaid(loop: string, steps: OutlinedStep[]): string {
  const node = (id: string): string => `t${steps.findIndex((step) => step.id === id)}`;
  const by = (step: OutlinedStep): string => (step.kind === 'command' ? 'command' : doer(step));
  return [
    ...sections(loop, steps).flatMap(([heading, own], index) => [
      `  subgraph g${index}[${mermaidLabel(heading)}]`,
      ...own.map((step) => `    ${node(step.id)}[${mermaidLabel(by(step) ? `${step.id} (${by(step)})` : step.id)}]`),
      '  end',
    ]),
    ...steps.flatMap(({ id, needs }) => needs.map((need) => `  ${node(need)} --> ${node(id)}`)),
  ].join('\n');
}

function sections(loop: string, steps: OutlinedStep[]): [heading: string, steps: OutlinedStep[]][] {
  const isAlone = steps.every(({ stage }) => stage === 'run-start');
  return [...groupBy(steps, ({ stage }) => (isAlone ? `Loop ${loop}` : HEADINGS[stage]))];
}

function doer({ kind, run, agents }: OutlinedStep): string {
  if (kind === 'ask') return 'asks you';
  return kind === 'command' ? `runs \`${run?.trim()}\`` : agents.join(', else ');
}
