import { openRepository } from '../git/repository.ts';
import { checkUncommitted } from '../launch/checkout-checks.ts';
import { inferStep } from '../launch/inference.ts';
import type { Project } from '../launch/project.ts';
import { checkAnswer, type Inference, questionFor } from '../plan/inference.ts';
import type { Plan } from '../plan/plan.ts';
import { isRunnable } from '../plan/runnable.ts';
import { saveInference } from '../plan/save-inference.ts';
import { UserError } from '../problem.ts';
import { oneLine } from '../text/plain.ts';
import { printAside } from './output.ts';
import type { QueryFlags } from './query.ts';
import { runQuery } from './query.ts';

/** Writes the plan file from an agent's reading of the plan's open stories. Returns an exit code. */
export async function infer(project: Project, plan: Plan, options: QueryFlags): Promise<number> {
  const { dir } = project;
  if (!plan.stories.some(isRunnable)) return 0;
  const uncommitted = await checkUncommitted(await openRepository(dir), project, plan, () => true);
  if (uncommitted.length > 0) throw new UserError(uncommitted);

  const question = questionFor(plan);
  const result = await runQuery(
    {
      step: inferStep(),
      input: { stories: question.stories },
      checkOutput: (output) => checkAnswer(question, output as unknown as Inference),
      plan,
    },
    { agent: options.agent?.filter((flag) => /^(infer=|[^=]*$)/.test(flag)), budget: options.budget },
  );
  if ('code' in result) return result.code;
  const { file, kept } = saveInference(dir, plan, result.output as unknown as Inference);
  const edits = kept.length > 0 ? ` Your own entries were kept: ${kept.join(', ')}.` : '';
  printAside(`${oneLine(`Wrote ${file}. Read it, and edit what is wrong.${edits}`)}\n`);
  return 0;
}
