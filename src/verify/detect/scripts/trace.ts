import { posix } from 'node:path';
import type { Command } from '../commands.ts';
import { type Project, resolve } from '../project.ts';
import { markAssertions } from '../tools.ts';
import { asItIs, type Body, type Call, type Expander, programsOf } from './call.ts';
import { expandDenoTask } from './deno-tasks.ts';
import { expandMake } from './make-rules.ts';
import { expandPackageScript } from './package-scripts.ts';
import { type SimpleCommand, simpleCommands } from './shell.ts';
import { expandTaskRunner } from './task-runners.ts';
import { operands, optionValues, unwrap } from './words.ts';

const EXPANDERS: Expander[] = [expandPackageScript, expandTaskRunner, expandMake, expandDenoTask, expandShell];
/** Scripts that each call the next one twice would otherwise take for ever. */
const MOST_EXPANSIONS = 5000;
const MOST_DEPTH = 30;
const OTHER_FOLDER: Record<string, RegExp> = {
  cargo: /^--manifest-path$/,
  go: /^-C$/,
  mvn: /^(-f|--file)$/,
  gradle: /^-p$/,
};

/** Follows a command through package scripts, task runners, make rules and shell scripts to the programs that it runs. */
export function trace(project: Project, { dir, run }: Command, outerCallers: string[] = []): Call {
  let expansions = 0;

  const followBody = (body: Body, callers: string[], open: string[]): Call[] => {
    const commands = simpleCommands(body.text, body.dir);
    const isSequence = !commands.some(({ isNested, words }) => isNested || /^(export|source|\.)$/.test(words[0] ?? ''));
    return commands.map((command) => ({
      ...follow({ ...command, mayFail: command.mayFail || body.mayFail === true }, callers, open),
      standalone: isSequence ? body.standalone : undefined,
    }));
  };

  const follow = (command: SimpleCommand, callers: string[], open: string[]): Call => {
    const words = unwrap(command.words);
    const key = [command.dir, ...words].join(' ');
    const program = { ...command, dir: folderOf(command.dir, command.words, words), words, callers, parts: [] };
    const expansion = EXPANDERS.map((expand) => expand(project, program.dir, words)).find(Boolean);
    if (!expansion)
      return program.dir === command.dir ? program : { ...program, name: '', dir: command.dir, parts: [program] };
    const { name, fault } = expansion;
    if (open.includes(key)) return { ...program, name };
    if (open.length > MOST_DEPTH || expansions++ > MOST_EXPANSIONS)
      return { ...program, name, fault: 'it calls more scripts than can be followed' };
    const parts = expansion.bodies.flatMap((body) =>
      followBody({ ...body, mayFail: body.mayFail || command.mayFail }, [...callers, name], [...open, key]),
    );
    return { ...program, dir: command.dir, name, fault, parts };
  };

  const parts = followBody({ dir, text: run, standalone: asItIs }, outerCallers, []);
  const call = { dir, text: run, words: [], name: '', callers: [], mayFail: false, isNested: false, parts };
  if (outerCallers.length === 0) markAssertions(programsOf(call));
  return call;
}

/** The folder that a program works in, which an option such as `--manifest-path` can make another. */
function folderOf(dir: string, written: string[], [program = '', ...args]: string[]): string {
  const option = Object.hasOwn(OTHER_FOLDER, program) ? OTHER_FOLDER[program] : undefined;
  const [path] =
    written[0] === 'uv' ? optionValues(written, /^--directory$/) : option ? optionValues(args, option) : [];
  return path === undefined ? dir : resolve(dir, path.replace(/[^/]*\.(toml|xml)$/, ''));
}

function expandShell(project: Project, dir: string, [program = '', ...args]: string[]): ReturnType<Expander> {
  const isShell = /^(ba|z|da)?sh$/.test(program);
  const [line] = isShell ? optionValues(args, /^-\w*c$/) : [];
  if (line !== undefined) return { name: '', bodies: [{ dir, text: line }] };
  const path = isShell ? (operands(args)[0] ?? '') : program;
  const text = isShell || path.includes('/') ? project.read(dir, path) : '';
  if (!text || !(isShell || path.endsWith('.sh') || /^#!.*\b(ba|z|da)?sh\b/.test(text))) return undefined;
  return { name: posix.parse(path).name, bodies: [{ dir, text: text.replace(/^\s*#.*\n/gm, '').trim() }] };
}
