import { UserError } from '../../../problem.ts';
import { parseYaml } from '../../../text/yaml.ts';
import type { UnreadFile } from '../commands.ts';
import { type Fields, fieldsOf } from '../manifests.ts';
import { cached, type Project } from '../project.ts';

export const GITLAB_FILE = '.gitlab-ci.yml';
const WORKFLOW = /^\.(github|gitea|forgejo)\/workflows\/[^/]+\.ya?ml$/;
const ACTION = /^\.(github|gitea|forgejo)\/actions\/.*\/action\.ya?ml$/;

export function workflowFiles(project: Project): string[] {
  return project.tracked.filter((path) => WORKFLOW.test(path));
}

/** A file that does not parse has no fields. It stops no run, as a story may be the one to mend it. */
export const readCiFile = cached((project, file): { fields: Fields; unread?: UnreadFile } => {
  try {
    return { fields: fieldsOf(parseYaml(project.read('.', file), file, { foreign: true }).document.toJS()) };
  } catch (error) {
    const [problem] = error instanceof UserError ? error.problems : [];
    const reason = problem?.message ?? `It is not valid YAML: ${(error as Error).message}.`;
    return { fields: {}, unread: { file, line: problem?.line, reason } };
  }
});

export function unreadCiFiles(project: Project): UnreadFile[] {
  return project.tracked
    .filter((path) => path === GITLAB_FILE || WORKFLOW.test(path) || ACTION.test(path))
    .flatMap((path) => readCiFile(project, path).unread ?? []);
}
