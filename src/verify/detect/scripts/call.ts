import type { Project } from '../project.ts';
import type { SimpleCommand } from './shell.ts';

/** A command, with all that it runs in turn. */
export interface Call extends SimpleCommand {
  /** The script, rule or task that it calls. Without one it is a program, which has no parts. */
  name?: string;
  parts: Call[];
  /** The names of the scripts that lead to it, the outermost first. */
  callers: string[];
  /** Makes a line of the script that holds this call fit to run by itself. Absent where that cannot be done. */
  standalone?: (text: string) => string;
  /** Why it cannot run, as when the script that it calls does not exist. */
  fault?: string;
  /** It is a program such as `test` or `grep` in a script that runs no other tool, and so is that script's check. */
  asserts?: boolean;
}

/** The shell lines that a call of a script runs. */
export interface Expansion {
  name: string;
  bodies: Body[];
  fault?: string;
}

export interface Body extends Pick<Call, 'dir' | 'text' | 'standalone'> {
  mayFail?: boolean;
}

/** Looks into one kind of script. Undefined if the words call none of that kind. */
export type Expander = (project: Project, dir: string, words: string[]) => Expansion | undefined;

export const asItIs = (text: string): string => text;

/** Makes `compute` run once for each call, since every check is compared with many others. */
export function memoized<T, Rest extends unknown[]>(
  compute: (call: Call, ...rest: Rest) => T,
): (call: Call, ...rest: Rest) => T {
  const results = new WeakMap<Call, T>();
  return (call, ...rest) => {
    if (!results.has(call)) results.set(call, compute(call, ...rest));
    return results.get(call) as T;
  };
}

/** The call and everything below it. */
export const allCalls: (call: Call) => Call[] = memoized((call) => [
  call,
  ...call.parts.flatMap((part) => allCalls(part)),
]);

/** The programs that a call comes down to, in order. */
export const programsOf = memoized((call) => allCalls(call).filter(({ name }) => name === undefined));
