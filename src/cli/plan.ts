import { flowsOf } from '../launch/flows.ts';
import { collecting, type LoopFlags, readProject } from '../launch/project.ts';
import { showOptions } from '../launch/run-plan.ts';
import { makePlan } from '../plan/make-plan.ts';
import { type Problem, UserError } from '../problem.ts';
import { print, printJson } from './report.ts';

export type PlanOptions = LoopFlags & { infer?: boolean; mermaid?: boolean; json?: boolean };

export default async function plan(selection: string[], options: PlanOptions): Promise<number> {
  if (options.infer) {
    const code = await (await import('./infer.ts')).infer(selection, options);
    if (code !== 0) return code;
  }
  const problems: Problem[] = [];
  const project = await readProject(process.cwd(), options, problems);
  const { dir, tracker } = project;
  const made = tracker && (await collecting(problems, () => makePlan(dir, tracker, selection)));
  if (problems.length > 0) throw new UserError(problems);

  if (!made) {
    const steps = Object.values(flowsOf(project.loop, project.skipped))
      .flat()
      .filter(({ role }) => role === 'main');
    if (options.json) printJson({ stories: [], steps: steps.map(({ id, kind, needs }) => ({ id, kind, needs })) });
    else
      print(steps.map(({ id, needs }) => `${id}${needs.length > 0 ? `, after ${needs.join(', ')}` : ''}`).join('\n'));
  } else if (options.json) printJson((await import('../plan/show-json.ts')).planJson(made, showOptions(project)));
  else if (options.mermaid) print((await import('../plan/show-mermaid.ts')).planMermaid(made));
  else print((await import('../plan/show-text.ts')).planText(made, showOptions(project)));
  return 0;
}
