import { posix } from 'node:path';
import { isWithin } from '../../../text/path-patterns.ts';
import { defaults, type Ecosystem } from '../ecosystem.ts';
import { filesNamed, foldersWith, nearest, present } from '../project.ts';

export const dart: Ecosystem = {
  manifests: /^(pubspec\.(yaml|lock)|analysis_options\.yaml)$/,
  detect(project) {
    const packages = foldersWith(project, /^pubspec\.yaml$/);
    const ownersOf = (name: RegExp): Set<string | undefined> =>
      new Set(filesNamed(project, name).map((path) => nearest(path, packages)));
    const withGenerated = ownersOf(/\.(g|freezed|mocks|gr|config)\.dart$/);
    const withFlutter = [...packages].filter((dir) => /\bsdk: *["']?flutter\b/.test(project.read(dir, 'pubspec.yaml')));
    return [...packages].map((dir) => {
      const pubspec = project.read(dir, 'pubspec.yaml');
      const tool = withFlutter.some((other) => isWithin(other, dir)) ? 'flutter' : 'dart';
      const generates = /^ +build_runner:/m.test(pubspec) && !withGenerated.has(dir);
      return {
        dir,
        // A member of a pub workspace is installed with its root.
        ...(!/^resolution: *workspace/m.test(pubspec) && { setup: `${tool} pub get` }),
        inputs: present(project, dir, ['pubspec.yaml', 'pubspec.lock']),
        installed: [posix.join(dir, '.dart_tool')],
        prepare: generates ? [{ dir, run: 'dart run build_runner build --delete-conflicting-outputs' }] : [],
        candidates: defaults(dir, [
          project.hasFolder(posix.join(dir, 'test')) && `${tool} test`,
          project.has(dir, 'analysis_options.yaml') && `${tool} analyze`,
        ]),
      };
    });
  },
};
