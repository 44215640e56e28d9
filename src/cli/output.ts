import type { Problem } from '../problem.ts';
import { formatProblem, UserError } from '../problem.ts';
import { isDiskFull } from '../system/disk.ts';
import { fitMessage } from '../text/fit.ts';
import { plain } from '../text/plain.ts';

export interface Output {
  json?: boolean;
  /** What the command did before the run, for the same JSON document. */
  alongside?: object;
}

export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

export function printJson(document: unknown): void {
  print(JSON.stringify(document, undefined, 2));
}

/** For what a person should see and a program that reads standard output should not. */
export function printAside(text: string): void {
  process.stderr.write(`${text}\n`);
}

/** How to print for a person. With `--json`, standard output is kept for the document. */
export function printerFor({ json }: Output): (text: string) => void {
  return json ? printAside : print;
}

export function tell(output: Output): (notice: Problem) => void {
  return (notice) => printerFor(output)(forPerson(`Note: ${formatProblem(notice)}`));
}

/** Text for a person: with nothing that a terminal would act on, and fitted to the stream's width if it has one. */
export function forPerson(text: string, { columns }: { columns?: number } = process.stdout): string {
  return columns ? fitMessage(plain(text), columns) : plain(text);
}

/** Says what went wrong, and returns the exit code. Only a fault of ours shows a stack. */
export function reportFailure(error: unknown, asJson: boolean): number {
  if (error instanceof UserError) {
    if (asJson) printJson({ problems: error.problems });
    printAside(forPerson(error.problems.map(formatProblem).join('\n\n'), process.stderr));
    return 2;
  }
  if (isDiskFull(error)) {
    const message = `The disk is full, so storyloop has stopped. Nothing is lost. (${(error as Error).message})`;
    printAside(forPerson(formatProblem({ message, fix: 'Free some space, then: storyloop resume' }), process.stderr));
    return 3;
  }
  printAside(
    plain(
      `This is a fault in storyloop. A run can be taken up again with: storyloop resume\n${(error as Error).stack ?? error}`,
    ),
  );
  return 1;
}
