import { posix } from 'node:path';
import { type Fields, fieldsOf, stringsOf } from '../manifests.ts';
import { cached, type Project, present, resolve } from '../project.ts';
import { type SimpleCommand, simpleCommands } from '../scripts/shell.ts';
import { GITLAB_FILE, readCiFile, workflowFiles } from './files.ts';

/** A command that CI runs on a push or a pull request, and whose failure fails its job. */
export interface CiCommand extends SimpleCommand {
  /** The variables that its job and its step set. */
  env: Record<string, string>;
  /** Whether its job has a database or another server beside it. */
  hasServices: boolean;
  /** Whether its job looks at what has changed in the checkout, as after generating files that are committed. */
  comparesTree: boolean;
}

interface Step {
  dir: string;
  run: string;
  env: Fields;
}

const NOT_EVERY_CHANGE =
  /failure\(\)|inputs\.|== *'(workflow_dispatch|schedule|release)'|refs\/tags|== *'(windows|macos)|^false$/i;
const STARTS_SERVER =
  /\bdocker(-| )compose\b.* up\b|\bdocker run\b|\bsupabase start\b|\b(prisma (migrate|db)|alembic upgrade|db:migrate)\b|\b(systemctl|service) .*start\b|[^&]&\s*$/m;
const SERVER_ACTION = /postgres|mysql|mongo|redis|compose|emulator/i;
const ACTIONS: [RegExp, string][] = [
  [/^golangci\/golangci-lint-action@/, 'golangci-lint run'],
  [/^(astral-sh|chartboost)\/ruff-action@/, 'ruff check'],
];

/** From GitHub Actions, its relatives, and GitLab. */
export const ciCommands = cached((project): CiCommand[] => [
  ...workflowFiles(project).flatMap((path) => readWorkflow(project, path)),
  ...readGitLab(readCiFile(project, GITLAB_FILE).fields),
]);

function readWorkflow(project: Project, path: string): CiCommand[] {
  const workflow = readCiFile(project, path).fields;
  if (!checksChanges(workflow.on, posix.basename(path))) return [];
  return Object.values(fieldsOf(workflow.jobs)).flatMap((value) => {
    const job = fieldsOf(value);
    if (!counts(job) || /^(windows|macos)/.test(String(job['runs-on']))) return [];
    const [dir = '.'] = stringsOf(
      [job, workflow].map((each) => fieldsOf(each, 'defaults', 'run')['working-directory']),
    );
    const all = listOf(job.steps).flatMap((step) => [step, ...stepsOfAction(project, step)]);
    const steps = all.filter(counts).flatMap((step) => {
      const action =
        step.with === undefined || !fieldsOf(step.with).args
          ? ACTIONS.find(([name]) => name.test(String(step.uses)))?.[1]
          : undefined;
      const [own = action ? '.' : dir] = stringsOf([
        step['working-directory'],
        fieldsOf(step.with)['working-directory'],
      ]);
      const env = { ...fieldsOf(job.env), ...fieldsOf(step.env) };
      return stringsOf(step.run ?? action).map((run) => ({ dir: resolve('.', own), run, env }));
    });
    return commandsOf(steps, job.services !== undefined || all.some(({ uses }) => SERVER_ACTION.test(String(uses))));
  });
}

function checksChanges(on: unknown, file: string): boolean {
  const events = [...stringsOf(on), ...Object.keys(Array.isArray(on) ? {} : fieldsOf(on))];
  if (events.some((event) => /^(pull_request|merge_group)$/.test(event))) return true;
  const push = fieldsOf(on, 'push');
  const onlyTags = push.tags !== undefined && push.branches === undefined;
  return (
    !/release|deploy|publish|\bcd\b/i.test(file.replace(/ci.?cd/i, '')) &&
    (events.includes('workflow_call') || (events.includes('push') && !onlyTags))
  );
}

function counts(jobOrStep: Fields): boolean {
  return (
    jobOrStep['continue-on-error'] !== true &&
    !String(jobOrStep.if)
      .split('||')
      .every((condition) => NOT_EVERY_CHANGE.test(condition))
  );
}

/** The steps of a composite action in the repository, where projects often keep their install. */
function stepsOfAction(project: Project, { uses }: Fields): Fields[] {
  if (typeof uses !== 'string' || !uses.startsWith('./')) return [];
  const [file] = present(project, uses, ['action.yml', 'action.yaml']);
  return file ? listOf(fieldsOf(readCiFile(project, file).fields, 'runs').steps) : [];
}

function readGitLab(config: Fields): CiCommand[] {
  return Object.entries(config).flatMap(([name, value]) => {
    const parents = stringsOf(fieldsOf(value).extends).map((parent) => fieldsOf(config, parent));
    const job: Fields = Object.assign(
      { before_script: config.before_script, services: config.services },
      config.default,
      ...parents,
      fieldsOf(value),
    );
    if (name.startsWith('.') || !job.script || job.allow_failure === true || job.when === 'manual' || job.environment)
      return [];
    const run = stringsOf([job.before_script, job.script].flat(2)).join('\n');
    return commandsOf([{ dir: '.', run, env: fieldsOf(job.variables) }], job.services !== undefined);
  });
}

function commandsOf(steps: Step[], declaresServices: boolean): CiCommand[] {
  const comparesTree = steps.some(({ run }) => /\bgit (diff|status)\b/.test(run));
  const firstServer = steps.findIndex(({ run }) => STARTS_SERVER.test(run));
  return steps.flatMap(({ dir, run, env }, index) =>
    simpleCommands(run.replace(/\$\{\{.*?\}\}/g, '$CI_VALUE'), dir.replace(/\$\{\{ *github\.workspace *\}\}/, '.'))
      .filter(({ mayFail }) => !mayFail)
      .map((command) => ({
        ...command,
        dir: resolve('.', command.dir),
        text: command.text.replace(/\s*\\\n\s*/g, ' '),
        env: Object.fromEntries(Object.entries(env).map(([name, value]) => [name, String(value)])),
        hasServices: declaresServices || (firstServer >= 0 && index >= firstServer),
        comparesTree,
      })),
  );
}

function listOf(value: unknown): Fields[] {
  return Array.isArray(value) ? value.map((item) => fieldsOf(item)) : [];
}
