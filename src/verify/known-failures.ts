import type { Remark } from '../core/terms.ts';
import { count, someOf } from '../text/lists.ts';
import { commandLine, isAmong } from './commands.ts';
import type { CheckCommand } from './detect/commands.ts';
import type { CommandResult } from './results.ts';
import { onlyFailures } from './results.ts';

/** What fails on a tree, and is not held against the work that is based on it. */
export interface KnownFailures {
  /** The tests that fail, by the line of their command. They may go on failing, and no other may. */
  failing: Record<string, string[]>;
  /** The checks that fail as a whole, and so are not run, as command lines. */
  red: string[];
}

export const NO_FAILURES: KnownFailures = { failing: {}, red: [] };

export function hasFailures({ failing, red }: KnownFailures): boolean {
  return red.length + Object.keys(failing).length > 0;
}

export function failingTests({ failing }: KnownFailures): string[] {
  return [...new Set(Object.values(failing).flat())];
}

export function isCoveredBy(failures: KnownFailures, known: KnownFailures): boolean {
  const allowed = new Set([...failingTests(known), ...known.red]);
  return [...failingTests(failures), ...failures.red].every((each) => allowed.has(each));
}

/** The failed tests that are not known. Undefined if the command failed in a way that no list of tests explains. */
export function newFailures(result: CommandResult, { failing }: KnownFailures): string[] | undefined {
  const allowed = new Set(failing[commandLine(result.command)] ?? []);
  return onlyFailures(result)?.filter((id) => !allowed.has(id));
}

export function failingIn(results: CommandResult[]): KnownFailures['failing'] {
  return Object.fromEntries(
    results.filter(({ ok }) => !ok).map((result) => [commandLine(result.command), onlyFailures(result) ?? []]),
  );
}

export function describeKnownFailures(known: KnownFailures): Remark[] {
  const [tests, { red }] = [failingTests(known), known];
  const texts = [
    tests.length > 0 &&
      `${count(tests.length, 'test')} failed before the run began, and still ${tests.length === 1 ? 'does' : 'do'}: ${someOf(tests)}`,
    red.length > 0 &&
      `Left out, since ${red.length === 1 ? 'it' : 'they'} failed before the run began: ${red.join('; ')}`,
  ];
  return texts.flatMap((text) => (text ? { kind: 'known failures', text } : []));
}

/** A story may change a check's command line, as by moving to another package manager. Its known failures follow it. */
export function underNewLines(known: KnownFailures, before: CheckCommand[], after: CheckCommand[]): KnownFailures {
  const successors = (line: string): string[] => {
    const old = before.find((check) => commandLine(check) === line);
    if (!old || isAmong(after, old)) return [line];
    const isSuccessor = (check: CheckCommand): boolean =>
      check.kind === old.kind && check.dir === old.dir && !isAmong(before, check);
    return [line, ...after.filter(isSuccessor).map(commandLine)];
  };
  const failing = Object.entries(known.failing).flatMap(([line, ids]) => successors(line).map((each) => [each, ids]));
  return { ...known, failing: Object.fromEntries(failing) };
}
