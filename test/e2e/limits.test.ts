import { expect, test } from 'vitest';
import { BOARD, createSprint } from '../rig/sprint.ts';

const MB = 1 << 20;
const CONFIG = '.storyloop/config.yaml';
const STEP = '.storyloop/steps/20-dev.md';
const aliases = Array.from({ length: 30 }, (_, at) => `a${at + 1}: &a${at + 1} [${Array(9).fill(`*a${at}`)}]`).join(
  '\n',
);

// With this little memory and processor time, input that was read in full and then refused would end the process.
const capped = ([node, ...rest]) => [
  'sh',
  '-c',
  'ulimit -t 20; exec "$@"',
  'sh',
  node,
  '--max-old-space-size=96',
  ...rest,
];

test.each(
  [
    ['a board', BOARD, `development_status:\n${'  1-1-a: backlog\n'.repeat(MB / 4)}`, /board size limit of 4 MB/],
    [
      'an epics file',
      '_bmad-output/planning-artifacts/epics.md',
      '### Story 1.1: a\n'.repeat(MB),
      /epics file size limit of 16 MB/,
    ],
    ['a plan file', '.storyloop/plan.yaml', '# x\n'.repeat(2 * MB), /plan file size limit of 4 MB/],
    ['a config', CONFIG, '# x\n'.repeat(MB), /config size limit of 256 KB/],
    ['a step file', STEP, 'x'.repeat(MB), /step file size limit of 256 KB/],
    ['nesting in a config', CONFIG, `copy: ${'['.repeat(100_000)}`, /nesting limit of 64/],
    ['nesting in a plan file', '.storyloop/plan.yaml', `needs: ${'['.repeat(MB)}`, /nesting limit of 64/],
    ['aliases in a step file', STEP, `---\na0: &a0 [x]\n${aliases}\n---\nWork.`, /alias/],
    ['a board in UTF-16', BOARD, Buffer.from('\ufeffdevelopment_status:\n  1-1-a: backlog\n', 'utf16le'), /UTF-16/],
  ].map(([what, path, content, why]) => ({ what, path, content, why })),
)('$what past its limit is refused by name', async ({ path, content, why }) => {
  const sprint = await createSprint({ wrap: capped });
  sprint.write(path, content);

  const { stderr } = await sprint.exits(2, 'plan', 'all');

  expect(stderr).toMatch(why);
  expect(stderr).toContain(path);
});

test('a template that does endless work parks its story, and starts no agent', async () => {
  const body = '{% for a in (1..9000) %}{% for b in (1..9000) %}{{ story.key }}{% endfor %}{% endfor %}';
  const sprint = await createSprint({ files: { '.storyloop/steps/10-create.md': body }, wrap: capped });

  await sprint.exits(3, 'run');

  expect((await sprint.story('1-1-a')).reason).toMatch(/limit/);
  expect(sprint.puppet.calls).toEqual([]);
});

test('a story file past its limit fails the gate by name', async () => {
  const sprint = await createSprint({ wrap: capped });
  sprint.puppet.on('create', (call) => [call.work(), call.editStory((text) => text + '- [ ] x\n'.repeat(MB))]);

  await sprint.exits(3, 'run');

  expect((await sprint.story('1-1-a')).reason).toContain('story file size limit of 4 MB');
});
