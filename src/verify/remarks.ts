import { CONFIG_FILE } from '../config/defaults.ts';
import type { Remark } from '../core/terms.ts';
import { someOf } from '../text/lists.ts';
import { isWithin } from '../text/path-patterns.ts';
import { commandLine, isAmong } from './commands.ts';
import type { CheckCommand } from './detect/commands.ts';
import { failingTests } from './known-failures.ts';
import type { Pass } from './passes.ts';
// What a reviewer and the user should know of a pass.

export function describeNewChecks({ before, commands }: Pass): Remark[] {
  const linesOf = (checks: CheckCommand[], others: CheckCommand[]): string =>
    checks
      .filter((check) => !isAmong(others, check))
      .map(commandLine)
      .join('; ');
  const [gone, added] = [linesOf(before, commands.verify), linesOf(commands.verify, before)];
  const text = [gone && `It removes the check ${gone}.`, added && `It adds the check ${added}.`]
    .filter(Boolean)
    .join(' ');
  return text ? [{ kind: 'checks changed', text }] : [];
}

export function describeGaps({ commands, red }: Pass, changed: string[]): Remark[] {
  const tests = commands.verify.filter(({ kind }) => kind === 'test');
  const isTested = tests.some((check) => !red.includes(commandLine(check)));
  const hasOwnTests = (path: string, folder: string): boolean =>
    tests.some(({ dir }) => dir !== folder && isWithin(dir, folder) && isWithin(path, dir));
  const gaps = commands.uncovered.filter(
    ({ dir }) => !isTested || changed.some((path) => isWithin(path, dir) && !hasOwnTests(path, dir)),
  );
  const texts = gaps.map(
    ({ dir, example }) =>
      `No command runs ${dir === '.' ? "the project's tests" : `the tests in ${dir}`}, such as ${example}. Set \`verify\` in ${CONFIG_FILE}.`,
  );
  if (!isTested && texts.length === 0) {
    texts.push(
      tests.length > 0
        ? `These tests failed before the run too, so they prove nothing: ${red.join('; ')}`
        : 'The project has no tests to run.',
    );
  }
  return texts.map((text) => ({ kind: 'unverified', text }));
}

/** This holds however it was done: with `.skip` or `.only`, in a runner's settings, or by deleting a test. */
export function describeLostTests(base: Pass | undefined, now: Pass): Remark[] {
  const ran = new Set([...now.passed, ...failingTests(now)]);
  const skipped = new Set(now.skipped);
  const lost = base ? [...base.passed, ...failingTests(base)].filter((id) => !ran.has(id)) : [];
  const [areSkipped, areGone] = [lost.filter((id) => skipped.has(id)), lost.filter((id) => !skipped.has(id))];
  const texts = [
    areSkipped.length > 0 && `Tests that used to run are now skipped: ${someOf(areSkipped)}`,
    areGone.length > 0 && `Tests that used to run are gone, or have other names: ${someOf(areGone)}`,
  ];
  return texts.flatMap((text) => (text ? { kind: 'tests altered', text } : []));
}
