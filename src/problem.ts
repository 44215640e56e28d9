/** Something the user can put right: where it is, what is wrong and what to do. */
export interface Problem {
  message: string;
  /** The remedy; an exact command where there is one. Empty for a notice that asks nothing of the user. */
  fix: string;
  file?: string;
  line?: number;
}

/** Bad input or a failed precondition. It is shown without a stack, and the command exits 2. */
export class UserError extends Error {
  readonly problems: Problem[];

  constructor(problems: Problem | Problem[]) {
    const list = [problems].flat();
    super(list.map(formatProblem).join('\n'));
    this.problems = list;
  }
}

export function formatProblem({ message, fix, file, line }: Problem): string {
  const place = file === undefined ? '' : `${file}${line === undefined ? '' : `:${line}`}: `;
  return `${place}${message}${fix && `\n  Fix: ${fix}`}`;
}

/** Undefined if the input is bad: an agent may have damaged a file, and the next must be able to start and mend it. */
export function unlessDamaged<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

/** Keeps what is wrong in `problems` and goes on, so that all of it can be reported at once. */
export async function collecting<Value>(
  problems: Problem[],
  read: () => Value | Promise<Value>,
): Promise<Value | undefined> {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    problems.push(...error.problems);
    return undefined;
  }
}
