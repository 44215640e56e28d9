import { shellWord } from '../../../text/plain.ts';
import { Coverage } from '../coverage.ts';
import type { Candidate } from '../ecosystem.ts';
import { cached, NOT_A_PROJECT, type Project } from '../project.ts';
import { BESIDE_SERVER } from '../reasons.ts';
import { type Call, programsOf } from '../scripts/call.ts';
import { trace } from '../scripts/trace.ts';
import { kindOf, kindOfProgram, kindOfTool } from '../tools.ts';
import { type CiCommand, ciCommands } from './workflows.ts';

/** Options that write reports for CI to collect, or that rest on an earlier step of the job. */
const FOR_CI_ONLY =
  / (--(cov|cov-[\w-]+|junit-?xml|logger|collect|results-directory|output-format)([= ](?!-)("[^"]*"|\S+)|:("[^"]*"|\S+))?|-cover(profile|mode|pkg)[= ]\S+|--(coverage|no-build|no-restore|no-pub)|2>&1)(?!\S)/g;
/** CI installs these for itself, and the language's usual command runs the same tests. */
const NEEDS_INSTALL = /^(tox|nox|gotestsum|cargo (llvm-cov|tarpaulin|nextest))( |$)/;
const NO_SETTING = /^(CI|HUSKY|\w*(COLOR|_VERSION|_TOKEN|TELEMETRY\w*))$/;

interface CiCheck {
  command: CiCommand;
  call: Call;
  coverage: Coverage;
}

/** The commands of CI that check something, and that can be run elsewhere. */
const ciChecks = cached((project): CiCheck[] => {
  const traced = cached((_, key) => trace(project, JSON.parse(key)));
  return ciCommands(project).flatMap((command) => {
    const { dir, isNested, words } = command;
    // gofmt only lists what it would change, so it always stands in a condition.
    const text =
      words[0] === 'gofmt'
        ? 'test -z "$(gofmt -l . | tee /dev/stderr)"'
        : command.text.replace(FOR_CI_ONLY, '').replace(/ --$/, '');
    if (words[0] !== 'gofmt' && (isNested || /[$`]/.test(text))) return [];
    if (!project.hasFolder(dir) || NOT_A_PROJECT.test(`${dir}/`)) return [];
    const call = traced(project, JSON.stringify({ dir, run: text }));
    // A script file is named freely, so it counts only for the known tools that it runs.
    const isScriptFile = /^((ba)?sh$|.*\/)/.test(words[0] ?? '');
    const isCheck = isScriptFile ? programsOf(call).some(kindOfTool) : kindOf(call) !== undefined;
    return isCheck && !NEEDS_INSTALL.test(call.parts[0]?.words.join(' ') ?? '')
      ? [{ command: { ...command, text }, call, coverage: new Coverage(project, [call]) }]
      : [];
  });
});

export function ciCandidates(project: Project): Candidate[] {
  return ciChecks(project).map(({ command: { dir, text, env, hasServices }, call }) => {
    const isTest = programsOf(call).some((program) => kindOfProgram(program) === 'test');
    const secret = Object.keys(env).find((name) => !NO_SETTING.test(name) && env[name]?.includes('secrets.'));
    const objection = hasServices ? BESIDE_SERVER : secret && `CI gives it the secret ${secret}`;
    return { dir, runs: [text], source: 'ci', objection: isTest ? objection : undefined };
  });
}

/** The commands of CI that run all that the call does. */
export function ciRuns(project: Project, call: Call): CiCommand[] {
  return ciChecks(project)
    .filter(({ coverage }) => coverage.hasAll(call))
    .map(({ command }) => command);
}

/** The variables that CI gives the call, as they stand before it in a shell. Addresses and paths are CI's own. */
export function variablesOf(project: Project, call: Call): string[] {
  const [{ env, hasServices } = { env: {}, hasServices: false }] = call.parts.length === 1 ? ciRuns(project, call) : [];
  const isPlain = ([name, value]: [string, string]): boolean =>
    /^[A-Z_]\w*$/.test(name) &&
    !NO_SETTING.test(name) &&
    !/(HOST|PORT|PATH|HOME|DIR)$/.test(name) &&
    !/\$|:\/\/|^[/~]|\n/.test(value);
  return hasServices
    ? []
    : Object.entries(env)
        .filter(isPlain)
        .map(([name, value]) => `${name}=${shellWord(value)}`);
}
