import type { Command, LeftOutCommand } from './commands.ts';
import { Coverage, checksIn } from './coverage.ts';
import { objectionTo } from './objections.ts';
import type { Project } from './project.ts';
import { NEEDS_DATABASE, NEEDS_DOCKER, REWRITES, WATCHES } from './reasons.ts';
import type { Call } from './scripts/call.ts';
import { trace } from './scripts/trace.ts';
import { partsOf } from './split.ts';
import { KINDS, kindOf } from './tools.ts';

/** The commands taken so far, and those left out. */
export class Selection {
  readonly #project: Project;
  readonly #taken: Call[] = [];
  readonly #leftOut: LeftOutCommand[] = [];
  readonly #seen = new Set<string>();
  readonly #prepared: Coverage;
  readonly #running: Coverage;
  readonly #refused: Coverage;
  readonly #needingServers: Coverage;

  constructor(project: Project, prepare: Command[]) {
    this.#project = project;
    this.#prepared = new Coverage(
      project,
      prepare.map((command) => trace(project, command)),
    );
    this.#running = new Coverage(project);
    this.#refused = new Coverage(project);
    this.#needingServers = new Coverage(project);
  }

  /** Takes the call, or else those of its parts that are fit and new. */
  take(call: Call): void {
    const [kind, objection] = [kindOf(call), objectionTo(this.#project, call)];
    if (this.#seen.has(keyOf(call.dir, call.text)) || this.#prepared.hasAll(call)) return;
    this.#seen.add(keyOf(call.dir, call.text));
    if (!objection && checksIn(this.#project, call).length === 0) return;
    if (!objection && this.#running.hasAll(call)) {
      this.#noteRepeat(call);
      return;
    }
    const overlaps = kind !== 'build' && this.#running.hasAny(call);
    const parts = objection || overlaps ? partsOf(this.#project, call) : undefined;
    // If a script only calls others, the unfit one among those is listed as left out, and not the script itself.
    const onlyCalls = parts && parts.length > 1 && parts.every((part) => part.parts[0]?.name);
    if (objection && !onlyCalls) this.leave(call, objection);
    for (const part of parts ?? []) this.take(part);
    if (parts || objection) return;
    this.#taken.push(call);
    this.#running.add(call);
  }

  /** Lists a command as left out, unless it is no check, or what it checks is already run or listed. */
  leave(call: Call, reason: string): void {
    if (reason === NEEDS_DATABASE || reason === NEEDS_DOCKER) this.#needingServers.add(call);
    const isNoCheck =
      reason === REWRITES ? kindOf(call) === 'format' : reason === WATCHES && partsOf(this.#project, call);
    if (isNoCheck || this.#refused.hasAll(call) || this.#running.hasAll(call)) return;
    this.#refused.add(call);
    this.#leftOut.push({ dir: call.dir, run: call.text, reason });
  }

  /** Whether the project has its own way to run this tool. If that needs a database, so would the bare tool. */
  replaces(call: Call): boolean {
    return this.#running.replaces(call) || (kindOf(call) === 'test' && this.#needingServers.replaces(call));
  }

  lacksTestsOf(call: Call): boolean {
    return this.#running.lacksTestsOf(call);
  }

  hasTestsIn(dir: string): boolean {
    return this.#taken.some((call) => call.dir === dir && kindOf(call) === 'test');
  }

  /** The cheapest first, without those that a later one has made needless. */
  checks(): Call[] {
    const later = new Coverage(this.#project);
    const kept = this.#taken.toReversed().filter((call) => !later.hasAll(call) && later.add(call));
    return KINDS.flatMap((kind) => kept.filter((call) => kindOf(call) === kind).reverse());
  }

  leftOut(): LeftOutCommand[] {
    const taken = new Set(this.#taken.map(({ dir, text }) => keyOf(dir, text)));
    const named = new Map(this.#leftOut.map((command) => [keyOf(command.dir, command.run), command]));
    return [...named].filter(([key]) => !taken.has(key)).map(([, command]) => command);
  }

  /** Lists a test command as left out if a runner in a folder above finds its tests. A script that another one calls does run, and is not listed. */
  #noteRepeat(call: Call): void {
    const runner = kindOf(call) === 'test' ? this.#running.runnerAbove(call) : undefined;
    if (!runner) return;
    const place = runner.dir === '.' ? "the project's folder" : runner.dir;
    this.#leftOut.push({ dir: call.dir, run: call.text, reason: `\`${runner.text}\` in ${place} runs the same tests` });
  }
}

function keyOf(dir: string, run: string): string {
  return `${dir}\n${run}`;
}
