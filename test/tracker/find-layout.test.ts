import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findLayout, findProjectDir } from '../../src/tracker/find-layout.ts';
import { BOARD, boardOf, folderWith, IMPL } from '../bmad/project.ts';

const board = boardOf('1-1-a: backlog');
const layoutOf = (files, settings = {}) => findLayout(folderWith(files), settings);
const toml = (folder) => `[modules.bmm]\nimplementation_artifacts = "{project-root}/${folder}"\n`;

test('the project is the nearest marked folder within the repository', () => {
  const dir = folderWith({ [BOARD]: board, 'repo/.git': '', 'repo/lib/a': '', [`repo/app/${BOARD}`]: board });
  expect(findProjectDir(join(dir, 'repo/app', IMPL))).toBe(join(dir, 'repo/app'));
  expect(findProjectDir(join(dir, 'repo/lib'))).toBe(join(dir, 'repo/lib'));
});

test.each([IMPL, '_bmad-output', 'docs/sprint-artifacts', 'docs/stories', 'docs', '.'])('a board in %s', (folder) => {
  const path = join(folder, 'sprint-status.yaml');
  expect(layoutOf({ [path]: board })).toMatchObject({ tracker: 'board', board: path, storiesDir: folder });
});

test.each([
  { '_bmad/bmm/config.yaml': '\uFEFFimplementation_artifacts: {project-root}/out/work\r\n' },
  {
    '_bmad/bmm/config.yaml':
      'output_folder: "{project-root}/out"\nimplementation_artifacts: "{project-root}/{output_folder}/work"',
  },
  {
    '_bmad/core/config.yaml': 'output_folder: out',
    '_bmad/gds/config.yaml': 'implementation_artifacts: "{output_folder}/work"',
  },
  { '.bmad/bmm/config.yaml': "sprint_artifacts: 'out\\work\\'" },
  { 'bmad/bmm/config.yaml': 'dev_story_location: ./out/work' },
  { '_bmad/bmm/config.yaml': 'implementation_artifacts:\u00a0"{project-root}/out/work"' },
  { '_bmad/config.toml': toml('docs'), '_bmad/custom/config.user.toml': toml('out/work') },
])('the config beats the usual folders: %j', (config) => {
  expect(layoutOf({ ...config, 'out/work/sprint-status.yaml': board, [BOARD]: board })).toMatchObject({
    board: 'out/work/sprint-status.yaml',
    storiesDir: 'out/work',
    deferredFile: 'out/work/deferred-work.md',
  });
});

test('a config that leads to no board is passed over', () => {
  expect(layoutOf({ '_bmad/config.toml': toml('gone'), [BOARD]: board }).storiesDir).toBe(IMPL);
});

test('story_location counts where it exists', () => {
  const files = { 'docs/sprint-status.yaml': `story_location: {project-root}/docs/stories\n${board}` };
  expect(layoutOf(files).storiesDir).toBe('docs');
  expect(layoutOf({ ...files, 'docs/stories/a.md': '' }).storiesDir).toBe('docs/stories');
});

test.each([
  [{ '_bmad/config.toml': toml('a'), '_bmad/bmm/config.yaml': 'implementation_artifacts: b' }, /is a here but b in/],
  [{ '_bmad/config.toml': 'a = 1\nb = ' }, /config.toml:2:/],
  [{ '_bmad/config.toml': 'a =\u00a01' }, /config.toml:1:[\s\S]*no-break spaces/],
  [{ [BOARD]: board, 'docs/sprint-status.yaml': board }, /More than one.*docs\/sprint-status.yaml[\s\S]*"board: /],
  [{ 'docs/epics.md': '' }, /epics \(docs\/epics.md\) but no board[\s\S]*storyloop run.*storyloop add docs\/epics.md/],
  [{}, /No board[\s\S]*storyloop add/],
])('%j is refused with its remedy', (files, message) => {
  expect(() => layoutOf(files)).toThrow(message);
});

test('a linked folder is no second candidate', () => {
  const dir = folderWith({ [BOARD]: board });
  symlinkSync(IMPL, join(dir, 'docs'));
  expect(findLayout(dir, {}).board).toBe(BOARD);
});

test('settings choose the board and the epics, inside the project', () => {
  const files = { [BOARD]: board, 'docs/sprint-status.yaml': board, 'plan/b.md': '', 'a.md': '', 'x/stories.yaml': '' };
  expect(layoutOf(files, { board: './docs/sprint-status.yaml', epics: ['a.md', 'plan'] })).toMatchObject({
    board: 'docs/sprint-status.yaml',
    epicsFiles: ['a.md', 'plan/b.md'],
  });
  for (const name of ['x', 'x/stories.yaml']) expect(layoutOf(files, { board: name }).tracker).toBe('spec-folder');
  expect(() => layoutOf(files, { board: '..' })).toThrow(/no board there/);
  expect(() => layoutOf(files, { board: 'docs', epics: ['typo.md'] })).toThrow(/typo.md/);
});

test('epics files come best first, without the documents about them', () => {
  const plan = '_bmad-output/planning-artifacts';
  const wanted = [
    `${plan}/web/epics.md`,
    `${plan}/epics/epic-2-context-menu.md`,
    `${plan}/epics/epic-10-review-queue.md`,
    `${plan}/kite-epic.md`,
    `${IMPL}/epic-3-late.md`,
    'docs/epics.md',
  ];
  const unwanted = [
    'epic-1-retro-2026-01-02.md',
    'epic-1-context.md',
    'tech-spec-epic-1.md',
    '1-1-epic-list.md',
    'archive/epics.md',
  ];
  const files = [...wanted, ...unwanted.map((name) => `${IMPL}/${name}`)].map((path) => [path, '']);
  expect(layoutOf({ [BOARD]: board, ...Object.fromEntries(files) }).epicsFiles).toEqual(wanted);
});
