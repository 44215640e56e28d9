import { posix } from 'node:path';
import { defaults, type Ecosystem } from '../ecosystem.ts';
import { sections } from '../manifests.ts';
import { foldersWith, nearest, present } from '../project.ts';

export const cargo: Ecosystem = {
  manifests: /^Cargo\.(toml|lock)$/,
  // Tests may be in any source file, and `cargo test` passes without them, so every crate is run.
  detect(project) {
    const crates = [...foldersWith(project, /^Cargo\.toml$/)];
    const workspaces = new Set(crates.filter((dir) => /^\[workspace[\].]/m.test(project.read(dir, 'Cargo.toml'))));
    // A member has no lockfile of its own; a crate that the workspace excludes does.
    const isRoot = (dir: string): boolean =>
      workspaces.has(dir) || project.has(dir, 'Cargo.lock') || !nearest(dir, workspaces);
    return crates.filter(isRoot).map((dir) => {
      const scope = workspaces.has(dir) ? ' --workspace' : '';
      const has = (name: string): boolean => project.has(dir, name) || project.has(dir, `.${name}`);
      return {
        dir,
        ...(/^source = /m.test(project.read(dir, 'Cargo.lock')) && {
          setup: 'cargo fetch --locked',
          inputs: present(project, dir, ['Cargo.toml', 'Cargo.lock']),
        }),
        installed: [posix.join(dir, 'target')],
        candidates: defaults(dir, [
          `cargo test${scope}`,
          has('rustfmt.toml') && 'cargo fmt --all --check',
          (has('clippy.toml') || /lints\.clippy\]/.test(project.read(dir, 'Cargo.toml'))) && `cargo clippy${scope}`,
        ]),
      };
    });
  },
  testCommandText: (_name, text) =>
    [sections(text, /^\[\[test\]\]|^\[workspace\]/), ...(text.match(/^((doc)?test|autotests|harness) *=.*/gm) ?? [])]
      .join('\n')
      .trim(),
};
