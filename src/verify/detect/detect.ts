import { posix } from 'node:path';
import { choose } from './choose.ts';
import { ciCandidates, variablesOf } from './ci/checks.ts';
import { unreadCiFiles } from './ci/files.ts';
import type { CheckCommand, Command, DetectedCommands } from './commands.ts';
import type { Ecosystem, Found } from './ecosystem.ts';
import { cargo } from './ecosystems/cargo.ts';
import { dart } from './ecosystems/dart.ts';
import { deno } from './ecosystems/deno.ts';
import { dotnet } from './ecosystems/dotnet.ts';
import { go } from './ecosystems/go.ts';
import { gradle, maven } from './ecosystems/jvm.ts';
import { make } from './ecosystems/make.ts';
import { node } from './ecosystems/node.ts';
import { python } from './ecosystems/python.ts';
import { openProject, type Project } from './project.ts';
import type { Call } from './scripts/call.ts';
import { END_TO_END, isPatchedCode } from './test-files.ts';
import { kindOf } from './tools.ts';
import { uncoveredFolders } from './uncovered.ts';

/** Make comes first, since a Makefile usually wraps the other tools, and may set them up. */
const ECOSYSTEMS: Ecosystem[] = [make, node, deno, python, go, cargo, dotnet, maven, gradle, dart];

/** `files` are the tracked paths, relative to `dir`. */
export function detectCommands(dir: string, files: string[]): DetectedCommands {
  const project = openProject(dir, files);
  const found = ECOSYSTEMS.flatMap((ecosystem) => ecosystem.detect(project)).sort(byFolder);
  // Nothing is run in these folders, so nothing need be installed for them.
  const used = found.filter(({ dir }) => !END_TO_END.test(dir) && !isPatchedCode(project, dir));
  const prepare = withoutRepeats(used.flatMap((each) => each.prepare ?? []));
  const candidates = [...found.flatMap((each) => each.candidates ?? []), ...ciCandidates(project)];
  const selection = choose(project, candidates, prepare);
  const checks = selection.checks();
  const listed = (field: 'inputs' | 'installed'): string[] =>
    [...new Set(used.flatMap((each) => each[field] ?? []))].sort();
  return {
    setup: used.flatMap(({ dir, setup }) => (setup ? [{ dir, run: setup }] : [])),
    prepare,
    verify: checks.map((call) => toCheck(project, call)),
    setupInputs: listed('inputs'),
    installed: listed('installed'),
    leftOut: selection.leftOut(),
    uncovered: uncoveredFolders(project, checks),
    unread: unreadCiFiles(project),
  };
}

function toCheck(project: Project, call: Call): CheckCommand {
  const kind = kindOf(call) ?? 'test';
  const variables = kind === 'test' || kind === 'build' ? variablesOf(project, call) : [];
  const line = ECOSYSTEMS.map((ecosystem) => ecosystem.adapt?.(project, call)).find(Boolean) ?? call.text;
  return { dir: call.dir, run: [...variables, line].join(' '), kind };
}

/** Whether a change to this file may alter what is detected, or what the test command does. */
export function isManifest(path: string): boolean {
  return (
    ecosystemOf(path) !== undefined ||
    /(^|\/)\.(github|gitea|forgejo)\/(workflows|actions)\/|\.gitlab-ci\.yml$/.test(path)
  );
}

/** The part of a manifest that defines the test command. Where two versions differ in it, the command was altered. */
export function testCommandText(path: string, text: string): string {
  return ecosystemOf(path)?.testCommandText?.(posix.basename(path), text.trim().replaceAll('\r\n', '\n')) ?? '';
}

function ecosystemOf(path: string): Ecosystem | undefined {
  const name = posix.basename(path);
  return ECOSYSTEMS.find(({ manifests }) => manifests.test(name));
}

function byFolder({ dir: a }: Found, { dir: b }: Found): number {
  return Number(b === '.') - Number(a === '.') || Number(a > b) - Number(a < b);
}

function withoutRepeats(commands: Command[]): Command[] {
  return [...new Map(commands.map((command) => [`${command.dir}\n${command.run}`, command])).values()];
}
