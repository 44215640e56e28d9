import { posix } from 'node:path';
import { defaults, type Ecosystem } from '../ecosystem.ts';
import { foldersWith, nearest, type Project, resolve } from '../project.ts';

/** The Android half of a Flutter, React Native, Capacitor or Tauri app is built by that app's own tool. */
const HOST_APP = ['pubspec.yaml', 'package.json', '../Cargo.toml'];

// Both tools fetch what they need as they go, so neither has a setup.
export const maven: Ecosystem = {
  manifests: /^pom\.xml$/,
  detect(project) {
    const all = [...foldersWith(project, /^pom\.xml$/)];
    const modules = new Set(
      all.flatMap((dir) =>
        [...project.read(dir, 'pom.xml').matchAll(/<module>([^<]+)</g)].map(([, path = '']) =>
          resolve(dir, path.trim()),
        ),
      ),
    );
    return all
      .filter((dir) => !modules.has(dir))
      .map((dir) => {
        const mvn = launcher(project, dir, 'mvn', '.mvn/wrapper/maven-wrapper.properties');
        return { dir, candidates: defaults(dir, [`${mvn} -B test`, `${mvn} -B compile`]) };
      });
  },
  testCommandText: (_name, text) =>
    (text.match(/<(skipTests|maven\.test\.\w+|testFailureIgnore|excludes?)>[^<]*/g) ?? []).join('\n'),
  // `install` would put a story's build where the user's other projects find it.
  adapt: (_project, { text }) => (/\bmvnw? /.test(text) ? text.replace(/(?<= )install(?!\S)/, 'verify') : undefined),
};

export const gradle: Ecosystem = {
  manifests: /^(build|settings)\.gradle(\.kts)?$/,
  detect(project) {
    const settings = foldersWith(project, /^settings\.gradle(\.kts)?$/);
    const all = foldersWith(project, /^(build|settings)\.gradle(\.kts)?$/);
    return [...all]
      .filter((dir) => (settings.has(dir) ? !/buildSrc|build-logic/.test(dir) : !nearest(dir, all)))
      .filter(
        (dir) => posix.basename(dir) !== 'android' || !HOST_APP.some((name) => project.has(posix.dirname(dir), name)),
      )
      .map((dir) => {
        const command = launcher(project, dir, 'gradle', 'gradle/wrapper/gradle-wrapper.jar');
        return { dir, candidates: defaults(dir, [`${command} test`, `${command} assemble`]) };
      });
  },
  // A daemon would outlive the check, and serve the next one with this one's environment.
  adapt: (_project, { text }) =>
    /\bgradlew? /.test(text) && !text.includes('--no-daemon') ? `${text} --no-daemon` : undefined,
};

/** The project's wrapper if it is whole. One committed from Windows is not executable. */
function launcher(project: Project, dir: string, tool: string, needs: string): string {
  const wrapper = `${tool}w`;
  if (!project.has(dir, wrapper) || !project.has(dir, needs)) return tool;
  return project.isExecutable(dir, wrapper) ? `./${wrapper}` : `bash ${wrapper}`;
}
