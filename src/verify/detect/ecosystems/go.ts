import { defaults, type Ecosystem } from '../ecosystem.ts';
import { filesNamed, foldersWith, nearest, present } from '../project.ts';

const LINT_CONFIGS = ['.golangci.yml', '.golangci.yaml', '.golangci.toml'];

export const go: Ecosystem = {
  manifests: /^go\.(mod|sum|work)$/,
  // `./...` stops at the next module, so each is run by itself, in a workspace too.
  detect(project) {
    const modules = foldersWith(project, /^go\.mod$/);
    const withCode = new Set(filesNamed(project, /\.go$/).map((path) => nearest(path, modules)));
    return [...modules].map((dir) => ({
      dir,
      ...(project.has(dir, 'go.sum') && {
        setup: 'go mod download',
        inputs: present(project, dir, ['go.mod', 'go.sum']),
      }),
      candidates: defaults(dir, [
        'go test ./...',
        withCode.has(dir) && 'go build -o /dev/null ./...',
        present(project, dir, LINT_CONFIGS).length > 0 && 'golangci-lint run',
      ]),
    }));
  },
};
