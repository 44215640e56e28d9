import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readInput } from '../limits.ts';
import { UserError } from '../problem.ts';
import { topFields } from './fields.ts';
import { projectPath } from './folders.ts';
import { parseToml } from './toml.ts';

/** Where BMAD's config puts things, relative to the project. */
export interface Configured {
  output?: string;
  stories?: string;
  planning?: string;
}

/** BMAD's default folders, for a project whose config names none. */
export const OUTPUT = '_bmad-output';
export const STORIES = `${OUTPUT}/implementation-artifacts`;
export const PLANNING = `${OUTPUT}/planning-artifacts`;

type Values = Record<string, { value: string; file: string }>;

const INSTALL_FOLDERS = ['_bmad', '.bmad', 'bmad'];
/** BMAD 4 has no board, and a folder and a config of its own. */
export const VERSION_4_FOLDER = '.bmad-core';
const MODULES = ['bmm', 'gds', 'bmgd'];
const TOML_LAYERS = ['config.toml', 'config.user.toml', 'custom/config.toml', 'custom/config.user.toml'];

/** Each folder's names in the config, newest first. */
const KEYS = {
  output: ['output_folder'],
  stories: ['implementation_artifacts', 'sprint_artifacts', 'dev_story_location'],
  planning: ['planning_artifacts'],
};

export function findInstall(projectDir: string): string | undefined {
  const marks = ['config.toml', '_config', '_cfg', ...MODULES];
  return INSTALL_FOLDERS.find((folder) => marks.some((mark) => existsSync(join(projectDir, folder, mark))));
}

/** Some of BMAD's skills read its YAML and others its TOML, so the two must agree. */
export function readConfigured(projectDir: string): Configured {
  const install = findInstall(projectDir);
  if (!install) return readVersion4(projectDir);
  const yaml = readYamlLayers(projectDir, install);
  const toml = readTomlLayers(projectDir, install);
  const folderOf = (name: keyof Configured): string | undefined => {
    const inYaml = resolveFolder(projectDir, KEYS[name], yaml, toml);
    const inToml = resolveFolder(projectDir, KEYS[name], toml, yaml);
    if (name !== 'output' && inYaml && inToml && inYaml.path !== inToml.path) {
      throw new UserError({
        file: inToml.file,
        message: `${inToml.key} is ${inToml.path} here but ${inYaml.path} in ${inYaml.file}, so BMAD's skills would use different folders.`,
        fix: `Give ${inToml.key} the same value in both files.`,
      });
    }
    return (inYaml ?? inToml)?.path;
  };
  return { output: folderOf('output'), stories: folderOf('stories'), planning: folderOf('planning') };
}

function readVersion4(projectDir: string): Configured {
  const values = readLayers(projectDir, VERSION_4_FOLDER, ['core-config.yaml'], topFields);
  return { stories: resolveFolder(projectDir, ['devStoryLocation'], values, {})?.path };
}

function readYamlLayers(projectDir: string, install: string): Values {
  const module = MODULES.find((name) => existsSync(join(projectDir, install, name, 'config.yaml'))) ?? 'bmm';
  const layers = ['core/config.yaml', `${module}/config.yaml`, `${module}/config.user.yaml`];
  return readLayers(projectDir, install, layers, topFields);
}

function readTomlLayers(projectDir: string, install: string): Values {
  return readLayers(projectDir, install, TOML_LAYERS, (text, file) => {
    const { core, modules } = parseToml(text, file);
    return Object.assign({}, core, ...MODULES.toReversed().map((name) => Object(modules)[name]));
  });
}

function readLayers(
  projectDir: string,
  install: string,
  layers: string[],
  read: (text: string, file: string) => Record<string, unknown>,
): Values {
  const values: Values = Object.create(null);
  for (const file of layers.map((layer) => `${install}/${layer}`)) {
    if (!existsSync(join(projectDir, file))) continue;
    for (const [key, value] of Object.entries(read(readInput(join(projectDir, file), 'config'), file))) {
      if (typeof value === 'string' && value !== '') values[key] = { value, file };
    }
  }
  return values;
}

function resolveFolder(
  projectDir: string,
  keys: string[],
  values: Values,
  fallback: Values,
): { key: string; file: string; path: string } | undefined {
  const key = keys.find((name) => values[name]);
  const setting = key && values[key];
  if (!setting) return undefined;
  const output = (values.output_folder ?? fallback.output_folder)?.value ?? OUTPUT;
  const path = projectPath(
    projectDir,
    setting.value.replace('{output_folder}', () => output),
  );
  return path === undefined ? undefined : { key, file: setting.file, path };
}
