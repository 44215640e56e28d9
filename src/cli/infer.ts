import type { Json } from '../core/terms.ts';
import { openRepository } from '../git/repository.ts';
import { checkUncommitted } from '../launch/checkout-checks.ts';
import { readProject } from '../launch/project.ts';
import { loadEngineStep } from '../loop/load.ts';
import { checkInference, INFERENCE_SCHEMA, type Inference, saveInference } from '../plan/inference.ts';
import { isRunnable, makePlan } from '../plan/make-plan.ts';
import type { PlannedStory } from '../plan/plan.ts';
import { type Problem, UserError } from '../problem.ts';
import { oneLine } from '../text/plain.ts';
import { runErrand } from './errand.ts';
import type { PlanOptions } from './plan.ts';
import { printAside } from './report.ts';

/** Writes the plan file from an agent's reading of the epics. With no selection it covers every open story. */
export async function infer(selection: string[], options: PlanOptions): Promise<number> {
  const problems: Problem[] = [];
  const project = await readProject(process.cwd(), { loop: options.loop }, problems);
  const { dir, tracker } = project;
  if (problems.length > 0) throw new UserError(problems);
  if (!tracker)
    throw new UserError({ message: 'This loop has no stories to infer needs for.', fix: 'Leave out --infer.' });
  const plan = await makePlan(dir, tracker, selection.length > 0 ? selection : ['all']);
  if (!plan.stories.some(isRunnable)) return 0;
  const uncommitted = await checkUncommitted(await openRepository(dir), project, plan, () => true);
  if (uncommitted.length > 0) throw new UserError(uncommitted);

  const result = await runErrand(
    {
      step: { ...loadEngineStep('infer'), output: INFERENCE_SCHEMA },
      input: { stories: plan.stories.filter(isRunnable).map(describe) },
      checkOutput: (output) => checkInference(plan, output as unknown as Inference),
      readsSprint: true,
    },
    { agent: options.agent?.filter((flag) => /^(infer=|[^=]*$)/.test(flag)) },
  );
  if ('code' in result) return result.code;
  const { file, kept } = saveInference(dir, plan, result.output as unknown as Inference);
  const edits = kept.length > 0 ? ` Your own entries were kept: ${kept.join(', ')}.` : '';
  printAside(`${oneLine(`Wrote ${file}. Read it, and edit what is wrong.${edits}`)}\n`);
  return 0;
}

function describe({ key, number, title, status, section, source, needs }: PlannedStory): Json {
  const declared = source.kind === 'epics' || source.kind === 'board';
  return {
    key,
    number: number ?? key,
    title,
    status,
    file: section?.file ?? '',
    line: section?.line ?? 0,
    declared,
    needs: declared ? needs : [],
  };
}
