import type { ActiveAttempt, Ended } from '../attempt/active.ts';
import type { Findings } from '../attempt/audit.ts';
import type { Engine } from '../attempt/engine.ts';
import { attemptStep } from '../attempt/step-attempt.ts';
import { withoutSetup } from '../attempt/worktree.ts';
import type { Json } from '../core/terms.ts';
import { inferredNeedsFile } from '../journal/paths.ts';
import type { Inference, Question } from '../plan/inference.ts';
import { checkAnswer } from '../plan/inference.ts';
import { rememberNeeds } from '../plan/remembered-needs.ts';

/** An attempt at the `infer` step, whose result is checked against the stories and kept for later runs. */
export async function attemptInference(engine: Engine, active: ActiveAttempt, findings: Findings): Promise<Ended> {
  const question = engine.definition.input as unknown as Question;
  const checkOutput = (output: Json): string[] => checkAnswer(question, output as unknown as Inference);
  // It only reads, so it need not wait for an install, nor fail with one.
  const verifier = withoutSetup(engine.verifier);
  const ended = await attemptStep({ ...engine, verifier, checkOutput }, active, findings);
  if (ended.outcome.kind !== 'passed') return ended;

  const { stories } = ended.outcome.output as unknown as Inference;
  const found = new Map(stories.map(({ key, needs }) => [key, needs.map((need) => need.key)]));
  rememberNeeds(
    inferredNeedsFile(engine.workspace.run.projectDir),
    Object.fromEntries(question.stories.map(({ key, print }) => [key, { print, needs: found.get(key) ?? [] }])),
  );
  return ended;
}
