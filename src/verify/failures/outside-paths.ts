import { posix } from 'node:path';
import { filesNamed, type Project, resolve } from '../detect/project.ts';

/** A dependency on a folder that is not in the project. */
export interface OutsidePath {
  manifest: string;
  /** As the manifest has it. */
  written: string;
  /** From the project's folder. */
  path: string;
  /** The line that declares it, which has the package's name. */
  line: string;
}

const MANIFEST = /^(package\.json|pyproject\.toml|Cargo\.toml|go\.mod|pubspec\.yaml|requirements[\w.-]*\.txt)$/;
const RELATIVE_PATH =
  /(?:"[^"\n]+": *"(?:file|link|portal):|^[^\n]{0,200}?(?:\bpath *[=:] *["']?|=> *)|^-e +)(\.\.\/[^"'\s]+)/gm;

export function outsidePaths(project: Project): OutsidePath[] {
  return filesNamed(project, MANIFEST).flatMap((manifest) =>
    [...project.read('.', manifest).matchAll(RELATIVE_PATH)]
      .map(([line, written = '']) => ({ manifest, written, line, path: resolve(posix.dirname(manifest), written) }))
      .filter(({ path }) => path.startsWith('../')),
  );
}
