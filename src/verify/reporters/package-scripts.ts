import { basename, dirname, join, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { parse as parseYaml } from 'yaml';
import { readIfPresent } from '../../system/read-file.ts';
import { shellWord } from '../../text/plain.ts';
import { scriptsMatching } from '../detect/scripts/task-runners.ts';
import type { Sequence } from './sequence.ts';

// Detection follows package scripts too, but it guesses at an unknown option and passes over members such as examples.
// Here a step that is missed could hide a failure, so every member counts, and an unknown option gives no answer.

interface Manifest {
  name?: string;
  scripts?: Record<string, unknown>;
  workspaces?: string[] | { packages?: string[] };
  packages?: string[];
}

interface Call {
  dir: string;
  /** The script's name, then its arguments. */
  words: string[];
  /** The names or folders of the workspace members in which it runs. Empty for all of them. */
  members?: string[];
}

const HARMLESS =
  /^(-s|--silent|--if-present|--no-bail|--parallel|--stream|--workspace-concurrency=\d+|--|run|run-script)$/;
const CANNOT_FAIL = /^(echo [^&|;]*|true|exit 0)( && exit 0)?$/;

/** What a call of npm, pnpm, Yarn, Bun or npm-run-all runs. Undefined for any other words, or an option that we do not know. */
export function packageScripts([path = '', ...args]: string[], cwd: string): Sequence[] | undefined {
  const program = basename(path);
  if (/^(npm-run-all|run-s|run-p)$/.test(program)) return severalScripts(program, args, cwd);
  // `bun test` is Bun's own runner, not the script.
  if (!/^(npm|pnpm|yarn|bun)$/.test(program) || (program === 'bun' && args[0] !== 'run')) return undefined;
  const call = parseCall(program, args, cwd);
  if (!call) return undefined;
  const { dir, words, members } = call;
  if (members) {
    const sequences = membersOf(dir, members).map((member) => ({ dir: member, lines: scriptLines(member, words) }));
    const failsIfMissing = program !== 'pnpm' && !args.includes('--if-present');
    if (failsIfMissing && sequences.some(({ lines }) => lines.length === 0)) return undefined;
    return sequences.filter(({ lines }) => !lines.every((line) => CANNOT_FAIL.test(line)));
  }
  const lines = scriptLines(dir, words);
  // Where there is no such script, the others run the installed program of that name.
  return [{ dir, lines: lines.length > 0 || program === 'npm' ? lines : [words.map(shellWord).join(' ')] }];
}

function parseCall(manager: string, args: string[], dir: string): Call | undefined {
  const call: Call = { dir, words: [] };
  const rest = [...args];
  for (let arg = rest.shift(); arg !== undefined; arg = rest.shift()) {
    const [option = '', attached] = arg.split(/=(.*)/);
    const value = (): string => attached ?? rest.shift() ?? '';
    if (/^(--prefix|--dir|--cwd|-C)$/.test(option)) call.dir = resolve(dir, value());
    else if (/^(-r|--recursive|-ws|--ws|-{0,2}workspaces)$/.test(arg)) call.members ??= [];
    else if (/^(-w|--workspace|workspace|-F|--filter)$/.test(option)) call.members = [...(call.members ?? []), value()];
    else if (arg === '--' && call.words.length > 0) call.words.push(...rest.splice(0));
    else if (HARMLESS.test(arg)) continue;
    else if (arg.startsWith('-')) return undefined;
    // Only npm reads options of its own after the script's name.
    else call.words.push(arg === 't' ? 'test' : arg, ...(manager === 'npm' ? [] : rest.splice(0)));
  }
  return call;
}

function scriptLines(dir: string, [name = '', ...args]: string[]): string[] {
  const scripts = readManifest(dir).scripts ?? {};
  const script = scripts[name];
  if (typeof script !== 'string') return [];
  const lines = [scripts[`pre${name}`], [script, ...args.map(shellWord)].join(' '), scripts[`post${name}`]];
  return lines.filter((line) => typeof line === 'string');
}

function severalScripts(program: string, patterns: string[], dir: string): Sequence[] | undefined {
  if (patterns.some((pattern) => /^-| /.test(pattern))) return undefined;

  const names = Object.keys(readManifest(dir).scripts ?? {});
  const scripts = patterns
    .flatMap((pattern) => (pattern ? scriptsMatching(names, pattern) : []))
    .map((name) => scriptLines(dir, [name]));
  return program === 'run-p' ? scripts.map((lines) => ({ dir, lines })) : [{ dir, lines: scripts.flat() }];
}

function membersOf(root: string, wanted: string[]): string[] {
  const { workspaces } = readManifest(root);
  const globs =
    readManifest(root, 'pnpm-workspace.yaml', parseYaml).packages ??
    (Array.isArray(workspaces) ? workspaces : workspaces?.packages);
  const manifests = (Array.isArray(globs) ? globs : []).map((glob) => `${glob}/package.json`);
  const all = globSync(manifests, { cwd: root, absolute: true, ignore: '**/node_modules/**' }).map(dirname);
  const named = wanted.map((name) => all.find((dir) => dir === resolve(root, name) || readManifest(dir).name === name));
  // A pattern stands for all members: to expect too many reports is safe, and to expect too few is not.
  return named.length > 0 && named.every((dir) => dir !== undefined) ? named : all;
}

function readManifest(dir: string, name = 'package.json', parse: (text: string) => Manifest = JSON.parse): Manifest {
  try {
    return parse(readIfPresent(join(dir, name))?.toString().trim() ?? '{}') ?? {};
  } catch {
    // The package manager fails on it too, so no runner can be credited with that failure.
    return { scripts: { test: 'false' } };
  }
}
