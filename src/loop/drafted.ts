import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Config } from '../config/config.ts';
import { checkStepAgents } from '../config/names.ts';
import { formatProblem, type Problem, UserError } from '../problem.ts';
import { plain } from '../text/plain.ts';
import { PROJECT_LOOPS } from './folders.ts';
import { loadLoop } from './load.ts';
import { BUILT_IN_LOOPS } from './skills.ts';

/** A step file as an agent proposes it. */
export interface DraftedFile {
  name: string;
  content: string;
}

const FILE_NAME = /^\d{1,4}-[a-z0-9][a-z0-9_-]{0,59}\.md$/;
const LOOP_NAME = /^[\p{L}\p{N}][\p{L}\p{N}_-]{0,59}$/u;

/** What is wrong with the files as a loop, in words for the agent that wrote them. */
export function checkDraft(projectDir: string, config: Config, files: DraftedFile[]): string[] {
  const unfit = files.flatMap((file, index) => unfitToWrite(file, files.slice(0, index)) ?? []);
  if (unfit.length > 0) return unfit;
  if (files.length === 0) return ['There are no files.'];
  const folder = mkdtempSync(join(tmpdir(), 'storyloop-draft-'));
  const describe = (problem: Problem): string => formatProblem(problem).replaceAll(`${folder}/`, '');
  try {
    writeFiles(folder, files);
    return checkStepAgents(config, loadLoop(projectDir, { loop: folder }).steps).map(describe);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return error.problems.map(describe);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function unfitToWrite({ name, content }: DraftedFile, earlier: DraftedFile[]): string | undefined {
  if (!FILE_NAME.test(name)) {
    return `${JSON.stringify(name)} cannot be a file's name. Name it like 10-survey.md, in lower case and with no folder.`;
  }
  if (earlier.some((other) => other.name === name)) return `${name} is given twice.`;
  // A person must be able to see all that they approve.
  const text = content.replaceAll('\r\n', '\n');
  return plain(text) === text ? undefined : `${name} holds control characters. Leave them out.`;
}

/** Refuses a name that the user chose, if it is malformed or taken. */
export function checkLoopName(projectDir: string, name: string): void {
  if (!LOOP_NAME.test(name)) {
    throw new UserError({
      message: `"${name}" cannot be the name of a loop.`,
      fix: 'Use up to 60 letters, digits and dashes, such as --name release-notes.',
    });
  }
  if (isTaken(projectDir, name)) {
    throw new UserError({ message: `There is a loop "${name}" already.`, fix: 'Choose another --name.' });
  }
}

export function nameFromGoal(goal: string): string {
  const words = goal.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ['loop'];
  return [...words.slice(0, 4).join('-')].slice(0, 40).join('');
}

/** Writes checked files as a new loop of the project, and returns its name: `wanted`, with a number if that is taken. */
export function saveDraft(projectDir: string, wanted: string, files: DraftedFile[]): string {
  let name = wanted;
  for (let number = 2; isTaken(projectDir, name); number++) name = `${wanted}-${number}`;
  const folder = join(projectDir, PROJECT_LOOPS, name);
  mkdirSync(folder, { recursive: true });
  writeFiles(folder, files);
  return name;
}

function isTaken(projectDir: string, name: string): boolean {
  return BUILT_IN_LOOPS.includes(name) || existsSync(join(projectDir, PROJECT_LOOPS, name));
}

function writeFiles(folder: string, files: DraftedFile[]): void {
  for (const { name, content } of files) writeFileSync(join(folder, name), `${content.trimEnd()}\n`, { flag: 'wx' });
}
