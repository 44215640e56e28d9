import { loadConfig } from '../config/load.ts';
import type { Repository } from '../git/repository.ts';
import { openRepository } from '../git/repository.ts';
import { readDefinition } from '../journal/definition.ts';
import type { RunPaths } from '../journal/paths.ts';
import type { Problem } from '../problem.ts';
import { collecting, UserError } from '../problem.ts';
import { mask } from '../secrets/secrets.ts';
import { isCommitted, longestLine, projectSecrets } from './known-secrets.ts';
import { findPoolFolder } from './pool-folder.ts';
import { markedSecretsIn } from './secret-marks.ts';
/**
 * What a person types is stored for `resume`, and masking it would change what the agent is told. So a secret in it
 * is refused. `texts` are by what the message is to call them.
 */
export async function checkTyped(
  repo: Repository,
  copy: string[],
  texts: Record<string, string | undefined>,
  alsoKnown: [string, string][] = [],
): Promise<Problem[]> {
  const typed = Object.entries(texts).filter(([, text]) => text);
  if (typed.length === 0) return [];
  const problems: Problem[] = [];
  for (const [secret, variable] of new Map([...alsoKnown, ...(await projectSecrets(repo, copy))])) {
    const name = variable || 'a copied file';
    const [what] = typed.find(([, text = '']) => mask(text, [secret]) !== text) ?? [];
    if (what === undefined || (await isCommitted(repo.top, 'HEAD', longestLine(secret)))) continue;
    problems.push({
      message: `${what} holds the secret in ${name}, and would be stored in the run's files.`,
      fix: `Leave the value out, and say where ${name} is. Agents get the environment that the run was started or resumed in, and the copied files.`,
    });
  }
  return problems;
}

export async function refuseSecretsInReply(run: RunPaths, text: string): Promise<void> {
  if (text === '') return;
  const repo = await openRepository(run.projectDir);
  const ofTheRun = markedSecretsIn(findPoolFolder(repo).dir, text);
  // The next resume takes up what is new in `copy`. A mistake in the config is for that command to report.
  const configured = await collecting([], async () => projectSecrets(repo, (await loadConfig(run.projectDir)).copy));
  const alsoKnown = [...ofTheRun, ...(configured ?? [])];
  const problems = await checkTyped(repo, readDefinition(run).config.copy, { 'Your reply': text }, alsoKnown);
  if (problems.length > 0) throw new UserError(problems);
}
