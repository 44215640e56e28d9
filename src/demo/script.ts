import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { packagePath } from '../installation.ts';
import type { Status } from '../tracker/tracker.ts';

/** Long enough to follow in a pane, short enough for the sprint to take about ten seconds. */
const PAUSE_MS = 90;

export interface DemoStory {
  key: string;
  board: string;
  storyFile: string;
}

/** One of the files prepared for a story. */
export function scriptPath(key: string, name: string): string {
  return packagePath('demo', 'agent', key, name);
}

export function hasScript(key: string): boolean {
  return existsSync(scriptPath(key, 'story.md'));
}

export async function say(line: string): Promise<void> {
  console.log(`[scripted] ${line}`);
  await sleep(PAUSE_MS);
}

export function edit(file: string, change: (text: string) => string): void {
  writeFileSync(file, change(readFileSync(file, 'utf8')));
}

export function setBoardStatus(board: string, key: string, status: Status): void {
  edit(board, (text) => text.replace(new RegExp(`^( +${key}: )\\S+`, 'm'), `$1${status}`));
}

export async function setStoryStatus({ key, board, storyFile }: DemoStory, status: Status): Promise<void> {
  edit(storyFile, (text) => text.replace(/^Status: .*/m, `Status: ${status}`));
  setBoardStatus(board, key, status);
  await say(`Set ${key} to ${status}.`);
}

export function today(): string {
  return new Date().toISOString().slice(0, 10);
}
