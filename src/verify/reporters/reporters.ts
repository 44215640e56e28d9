import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { readIfPresent } from '../../system/read-file.ts';
import { shellWord } from '../../text/plain.ts';
import { failedOnlyByTests } from './completeness.ts';
import { installHooks } from './install.ts';
import { readReports, testIds } from './reports.ts';
import { stepsOf } from './steps.ts';

export interface TestResults {
  passed: string[];
  /** A file or package that does not load is one entry, named by its path alone. */
  failed: string[];
  skipped: string[];
  /** Whether it is certain that the command ran to its end, and that nothing but `failed` made it fail. */
  complete: boolean;
}

export interface Reporting {
  /** The shell line to run in place of the command. It has the command's output and exit code. */
  run: string;
  /** To be added to the command's environment. */
  env: Record<string, string>;
  /** For after the run. Undefined if no known test runner took part. */
  read(): TestResults | undefined;
}

/**
 * Has each test runner that a command starts, through any wrapper, record its results in `scratch`, an empty folder.
 */
export function withReporter(
  line: string,
  place: { cwd: string; scratch: string; env: Record<string, string | undefined> },
): Reporting {
  const exitFile = join(place.scratch, 'exit-code');
  return {
    run: `/bin/sh -c ${shellWord(line)}; set -- $?; echo $1 >${shellWord(exitFile)}; exit $1`,
    env: installHooks(place.scratch, place.env),
    read(): TestResults | undefined {
      const reports = readReports(place.scratch);
      if (reports.length === 0) return undefined;
      const root = realpathSync(place.cwd);
      const ids = testIds(reports, root);
      const exitCode = readIfPresent(exitFile)?.toString().trim();
      const explained =
        ids.failed.length === 0
          ? exitCode === '0'
          : exitCode !== undefined && failedOnlyByTests(stepsOf(line, root, place.env), reports);
      return { ...ids, complete: explained && reports.every(({ complete }) => complete) };
    },
  };
}
