import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import { hasSettingsFromStory, writeProtectedFiles } from '../../src/agents/claude/protected-files.ts';
import { scratch } from './rig.ts';

const SETTINGS = '.claude/settings.json';

function put(folder, path, text = 'new') {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), text);
}

function project(committed = []) {
  const [cwd, tmp, checkout] = [1, 2, 3].map(scratch);
  for (const path of committed) put(cwd, path, 'old');
  const git = (...args) => execaSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.com', ...args], { cwd });
  git('init');
  git('add', '-f', '.');
  git('commit', '--allow-empty', '-m', 'Start');
  const handOver = (path) => put(join(tmp, 'protected'), path);
  return { place: { cwd, tmp, origin: { checkout, commit: 'HEAD' } }, handOver };
}

test("editors' files and new Claude settings are put in place, and nothing else", () => {
  const { place, handOver } = project(['.vscode/settings.json']);
  const taken = [SETTINGS, '.vscode/settings.json', 'web/.idea/a/b.xml'];
  const refused = ['.claude/settings.local.json', '.git/.vscode/a', '.mcp.json'];
  for (const path of [...taken, ...refused]) handOver(path);
  expect(
    writeProtectedFiles(place)
      .map((reason) => reason.split(' ')[0])
      .sort(),
  ).toEqual(refused);
  expect(taken.map((path) => readFileSync(join(place.cwd, path), 'utf8'))).toEqual(['new', 'new', 'new']);
  expect(hasSettingsFromStory(place)).toBe(true);
});

test.each(['committed', 'in the checkout'])("the user's settings, %s, are kept and stay in force", (where) => {
  const { place, handOver } = project(where === 'committed' ? [SETTINGS] : []);
  if (where !== 'committed') for (const folder of [place.cwd, place.origin.checkout]) put(folder, SETTINGS, 'old');
  handOver(SETTINGS);
  expect(writeProtectedFiles(place)).toEqual([expect.stringContaining('only a person may change')]);
  expect(readFileSync(join(place.cwd, SETTINGS), 'utf8')).toBe('old');
  expect(hasSettingsFromStory(place)).toBe(false);
});

test('no link is followed, on either side', () => {
  const { place, handOver } = project();
  const outside = scratch();
  put(outside, 'private');
  symlinkSync(outside, join(place.cwd, '.vscode'));
  handOver('.vscode/a.json');
  handOver('.idea/a.xml');
  symlinkSync(join(outside, 'private'), join(place.tmp, 'protected/.idea/linked'));
  expect(writeProtectedFiles(place).join('\n')).toContain('.vscode/a.json was not put in place: a link');
  expect([readdirSync(outside), readdirSync(join(place.cwd, '.idea'))]).toEqual([['private'], ['a.xml']]);
});
