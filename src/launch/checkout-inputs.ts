import { relative } from 'node:path';
import { demandedFiles } from '../loop/impossible-gates.ts';
import type { Step } from '../loop/loop.ts';
import { isBuiltIn } from '../loop/loop.ts';
import type { Problem } from '../problem.ts';
import { UserError } from '../problem.ts';
import { someOf } from '../text/lists.ts';
import { isWithin } from '../text/path-patterns.ts';
import { findCopiedFiles } from '../worktree/copied-files.ts';
import type { NamedInput } from './inputs.ts';
import { findInputs, readCheckout } from './inputs.ts';
import type { Ready } from './preflight.ts';
import type { Instructions } from './unseen-files.ts';
import { checkUnseen, instructionsOf } from './unseen-files.ts';
/** What a new run takes from the user's checkout as it is. */
export interface CheckoutInputs {
  /** The patterns of `--input`. */
  flags: string[];
  paths: string[];
  /** To be told before anything starts. */
  notices: Problem[];
}

/** Throws if an input is missing, or if the instructions name a file that agents would see in an older version. */
export async function checkoutInputs(
  { repo, project, note }: Pick<Ready, 'repo' | 'project' | 'note'>,
  flags: string[],
  script?: { path: string; file: string; inputs: string[]; text: string },
): Promise<CheckoutInputs> {
  const { dir, loop, skipped, tracker, config } = project;
  const steps = script
    ? []
    : loop.steps.filter((step) => !isBuiltIn(step) && step.kind !== 'land' && !skipped.includes(step.id));
  if (!script && steps.length + flags.length === 0) return { flags, paths: [], notices: [] };
  const checkout = await readCheckout(repo, dir);
  const named: NamedInput[] = [
    ...flags.map((pattern) => ({ pattern })),
    ...[...steps, ...(script ? [script] : [])].flatMap(({ inputs = [], file }) =>
      inputs.map((pattern) => ({ pattern, file })),
    ),
  ];
  // The loop's own files are read from the checkout, and tools' files are copied.
  const own = new Set([...loop.steps.map(({ file }) => file), script && relative(dir, script.path)]);
  const copied = (await findCopiedFiles(repo, config.copy)).files.map((path) => path.slice(repo.prefix.length));
  const isCarried = (path: string): boolean => own.has(path) || (tracker?.isArtifact(path) ?? false);
  const paths = findInputs(checkout, named).filter((path) => !isCarried(path));

  const isOfSprint = tracker !== undefined;
  const instructions: Instructions[] = script
    ? [{ ...script, isOfSprint }]
    : [
        ...steps.map((step) => ({ file: step.file, text: instructionsOf(step), isOfSprint })),
        { file: '--note', text: note, isOfSprint },
      ];
  const given = new Set(
    [...paths, ...copied].flatMap((path) => path.split('/').map((_, at, parts) => parts.slice(0, at + 1).join('/'))),
  );
  const { problems, notices } = checkUnseen(
    checkout,
    instructions,
    (path) => given.has(path) || isCarried(path) || isWithin(path, '.claude'),
  );
  problems.push(...steps.flatMap((step) => writtenInputs(step, paths)));
  if (problems.length > 0) throw new UserError(problems);
  if (paths.length > 0)
    notices.unshift({ message: `Taken from your checkout as they are, to be read only: ${someOf(paths)}.`, fix: '' });
  return { flags, paths, notices };
}

function writtenInputs(step: Step, inputs: string[]): Problem[] {
  return demandedFiles(step, {})
    .filter((path) => inputs.includes(path))
    .map((path) => ({
      file: step.file,
      message: `The gate can never pass: it wants ${path} written, and an uncommitted input can only be read.`,
      fix: `Commit ${path} first.`,
    }));
}
