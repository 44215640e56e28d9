import { isDeepStrictEqual } from 'node:util';
import type { Remark } from '../core/terms.ts';
import type { Verdict } from '../gates/check.ts';
import { changesBetween } from '../git/changes.ts';
import { UserError } from '../problem.ts';
import { codeOnly } from '../worktree/workspace.ts';
import { takeBaseline } from './baseline.ts';
import { rememberBaseline } from './baseline-cache.ts';
import { commandLine } from './commands.ts';
import type { KnownFailures } from './known-failures.ts';
import { describeKnownFailures, isCoveredBy, NO_FAILURES, newFailures, underNewLines } from './known-failures.ts';
import { describeAlteredTests } from './old-tests.ts';
import { noteOutputs } from './outputs.ts';
import type { Pass } from './passes.ts';
import { findPass, keepPass, knownFailuresAt, toPass } from './passes.ts';
import type { Refusal } from './refusal.ts';
import { refusalFor } from './refusal.ts';
import { describeGaps, describeLostTests, describeNewChecks } from './remarks.ts';
import type { CommandResult } from './results.ts';
import { checkWithRetries } from './retries.ts';
import type { CheckRequest } from './run-checks.ts';
import type { ShellContext } from './run-command.ts';
import type { Verifier } from './verifier.ts';

export interface VerifyRequest {
  tree: string;
  /** The commit that the tree is a change of. */
  base: string;
  /** The tree is about to be committed, so a pass of the same code with other paperwork will not do. */
  exact: boolean;
  /** The change is to make every check pass, those too that failed before the run began. */
  mends?: boolean;
  /** The change as it was before it was merged with `base`. */
  formerTree?: string;
}

/** The merge of two trees that each passed is taken to hang after this many times the longest run, and at least `leastMs`. */
const MERGE_HANGS_AFTER = { times: 5, leastMs: 120_000 };

/** Whether a tree passes the project's checks. Only what failed before the run began may fail. */
export async function verify(verifier: Verifier, request: VerifyRequest, shell: ShellContext): Promise<Verdict> {
  const { workspace, policy } = verifier;
  const { tree, exact } = request;
  let pass = await findPass(workspace, tree, exact);
  // The same code may have passed on another base, on which more was allowed to fail.
  if (!pass || !isCoveredBy(pass, await allowedToFail(verifier, request))) {
    const checked = await check(verifier, request, shell);
    if ('evidence' in checked) return { ok: false, ...checked };
    pass = checked;
    await keepPass(workspace, tree, pass);
  }
  // A check that was left out may have been mended, which only a new baseline shows.
  if (exact && policy === 'baseline first' && pass.red.length === 0) await rememberBaseline(workspace, tree, pass);
  const remarks = await remarksOn(verifier, request, pass, shell);
  return shell.signal?.aborted ? { ok: false, evidence: 'The checks were stopped.' } : { ok: true, remarks };
}

async function check(verifier: Verifier, request: VerifyRequest, shell: ShellContext): Promise<Pass | Refusal> {
  const { workspace, baseline } = verifier;
  const atBase = await allowedToFail(verifier, request);
  const withinMs = await deadlineOfMerge(verifier, request);
  let known = atBase;
  const choose: CheckRequest['choose'] = ({ before, required }) => {
    known = underNewLines(atBase, before, required);
    return required.filter((each) => !known.red.includes(commandLine(each)));
  };
  const goesOn = (result: CommandResult): boolean => newFailures(result, known)?.length === 0;
  const run = await checkWithRetries(verifier, { ...request, choose, goesOn, withinMs }, shell);
  noteOutputs(workspace.run, run.created);
  if (!run.failure) {
    if (baseline) baseline.recalled = false;
    return toPass(run, known.red);
  }
  const refusal = refusalFor(run, known, { withinMs, timeoutMs: workspace.config.verifyTimeoutMs });
  if ((baseline && !baseline.recalled) || refusal.blocked || shell.signal?.aborted) return refusal;

  // No check of this run has passed yet, so the fault may be older than the change, or the machine's.
  try {
    verifier.measuring ??= takeBaseline(verifier, shell, { afresh: true, midRun: true }).finally(() => {
      verifier.measuring = undefined;
    });
    await verifier.measuring;
  } catch (error) {
    if (shell.signal?.aborted) return refusal;
    if (!(error instanceof UserError)) throw error;
    return {
      blocked: true,
      evidence: `The checks fail without this change too.\n${error.message}`,
    };
  }
  return isDeepStrictEqual(await allowedToFail(verifier, request), atBase) ? refusal : check(verifier, request, shell);
}

async function allowedToFail(verifier: Verifier, { base, mends }: VerifyRequest): Promise<KnownFailures> {
  return mends ? NO_FAILURES : knownFailuresAt(verifier, base);
}

/** Landings go one at a time, so all others would wait out the whole deadline of a merge that hangs. */
async function deadlineOfMerge(
  { workspace, longestMs }: Verifier,
  { base, formerTree }: VerifyRequest,
): Promise<number | undefined> {
  const [own, others] = formerTree
    ? await Promise.all([formerTree, base].map((each) => findPass(workspace, each, false)))
    : [];
  if (!own || !others) return undefined;
  const ms = Math.max(MERGE_HANGS_AFTER.leastMs, MERGE_HANGS_AFTER.times * Math.max(longestMs, own.ms + others.ms));
  return ms < workspace.config.verifyTimeoutMs ? ms : undefined;
}

async function remarksOn(
  verifier: Verifier,
  request: VerifyRequest,
  pass: Pass,
  shell: ShellContext,
): Promise<Remark[]> {
  const { workspace } = verifier;
  const { tree, base, exact } = request;
  const changes = codeOnly(workspace, await changesBetween(workspace.repo.top, base, tree));
  // These remarks are for the reviewer, who has already seen them when the tree is about to be committed.
  const forReviewer =
    exact || changes.length === 0
      ? []
      : [
          ...(await describeAlteredTests(
            verifier,
            { tree, base, changes },
            { pass, known: await allowedToFail(verifier, request) },
            shell,
          )),
          ...describeLostTests(await findPass(workspace, base, false), pass),
          ...describeNewChecks(pass),
        ];
  return [
    ...forReviewer,
    ...describeGaps(
      pass,
      changes.map(({ path }) => path.slice(workspace.repo.prefix.length)),
    ),
    ...describeKnownFailures(pass),
    ...pass.flakes.map((text): Remark => ({ kind: 'flaky', text })),
  ];
}
