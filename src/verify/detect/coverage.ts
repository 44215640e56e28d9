import { foldersAbove, type Project } from './project.ts';
import { makesNeedless, picksSingleTests, replaces, toolOf, variantOf } from './repeats.ts';
import { type Call, programsOf } from './scripts/call.ts';
import { findsNoTests, testsRunBy } from './suites.ts';
import { kindOf, kindOfProgram, kindOfTool } from './tools.ts';

interface Entry {
  program: Call;
  /** The command that runs it. */
  command: Call;
}

/** The programs of a call that check something. */
export function checksIn(project: Project, call: Call): Call[] {
  return programsOf(call).filter((program) => kindOfProgram(program) && !findsNoTests(project, program));
}

/** What a set of commands checks between them. */
export class Coverage {
  readonly #project: Project;
  /** By tool and folder, so that a workspace of many packages is not searched for each of them. */
  readonly #entries = new Map<string, Entry[]>();
  readonly #tests = new Set<string>();

  constructor(project: Project, commands: Call[] = []) {
    this.#project = project;
    for (const command of commands) this.add(command);
  }

  add(command: Call): this {
    for (const program of programsOf(command).filter(kindOfProgram)) {
      const key = `${toolOf(program)} ${program.dir}`;
      this.#entries.set(key, [...(this.#entries.get(key) ?? []), { program, command }]);
      if (kindOfTool(program) && picksSingleTests(program)) continue;
      for (const path of testsRunBy(this.#project, program)) this.#tests.add(path);
    }
    return this;
  }

  hasAll(call: Call): boolean {
    const checks = programsOf(call).filter(kindOfProgram);
    return checks.length > 0 && checks.every((program) => this.#find(call, program));
  }

  /** Whether one of the call's checks of its own kind is there already. */
  hasAny(call: Call): boolean {
    const kind = kindOf(call);
    return checksIn(this.#project, call).some(
      (program) => kindOfProgram(program) === kind && this.#find(call, program),
    );
  }

  /** Whether the call runs a test file that is not run yet, or runs them with a config of its own. */
  lacksTestsOf(call: Call): boolean {
    return programsOf(call).some(
      (program) =>
        (kindOfTool(program) === 'test' && variantOf(this.#project, program) !== '') ||
        [...testsRunBy(this.#project, program)].some((path) => !this.#tests.has(path)),
    );
  }

  /** The command whose runner, in a folder above, finds the call's tests too. */
  runnerAbove(call: Call): Call | undefined {
    const last = checksIn(this.#project, call).at(-1);
    const entry = last && this.#find(call, last);
    return entry?.program.dir === last?.dir ? undefined : entry?.command;
  }

  /** Whether the project has said how to use the tool that the call runs with no options. */
  replaces(call: Call): boolean {
    const all = [...this.#entries.values()].flat().map(({ program }) => program);
    return programsOf(call).some((wanted) =>
      replaces(
        this.#project,
        all.filter((program) => toolOf(program) === toolOf(wanted)),
        wanted,
      ),
    );
  }

  /** A check is covered only by the tests or by a check of its own kind. A build cannot cover it, as one that fails from the start is left out. */
  #find(call: Call, wanted: Call): Entry | undefined {
    return [wanted.dir, ...foldersAbove(wanted.dir)]
      .flatMap((dir) => this.#entries.get(`${toolOf(wanted)} ${dir}`) ?? [])
      .find(
        ({ program, command }) =>
          ['test', kindOf(call), kindOfProgram(wanted)].includes(kindOf(command)) &&
          makesNeedless(this.#project, program, wanted),
      );
  }
}
