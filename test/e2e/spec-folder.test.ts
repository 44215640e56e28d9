import { expect, test } from 'vitest';
import { buildAuto } from '../rig/build-auto.ts';
import { limitPrograms } from '../rig/programs.ts';
import { giveVerdicts } from '../rig/puppet.ts';
import { createSprint } from '../rig/sprint.ts';

const SPEC = '_bmad-output/specs/spec-kites';
const STORIES = `- id: "1"
  title: Cut the sail
  description: It is a diamond.
  spec_checkpoint: true
  done_checkpoint: true
  invoke_dev_with: Use ripstop nylon.
- id: "2"
  title: Tie the tail
  description: It is long.
`;

test.each(['base', 'bmad-auto'])('%s runs a spec folder, and waits at both checkpoints', async (loop) => {
  const skill = loop === 'bmad-auto' && {
    '.claude/skills/bmad-build-auto/SKILL.md': '',
    '.claude/skills/bmad-retrospective/SKILL.md': '',
  };
  const sprint = await createSprint({
    board: null,
    files: { [`${SPEC}/SPEC.md`]: '# Kites\n', [`${SPEC}/stories.yaml`]: STORIES, ...skill },
  });
  limitPrograms(sprint, { stubs: ['uv'] });
  const setStatus = (call, status) => call.editStory((text) => text.replace(/^status: .*/m, `status: ${status}`));
  sprint.puppet.on('create', (call) =>
    call.write(call.env.STORYLOOP_STORY_FILE, '---\nstatus: ready-for-dev\n---\n\n- [ ] Build it\n'),
  );
  sprint.puppet.on('dev', (call) => {
    call.write(`src/${call.story}.txt`, 'built\n');
    call.editStory((text) => text.replace('[ ]', '[x]'));
    setStatus(call, 'in-review');
  });
  sprint.puppet.on('review', (call) => [giveVerdicts(call), setStatus(call, 'done')]);
  if (skill) sprint.puppet.on(/create|dev/, buildAuto);
  async function asks(words, command) {
    await sprint.exits(3, command);
    expect((await sprint.story('1')).reason).toContain(words);
  }

  await asks('May it be implemented', 'run');
  expect(sprint.puppet.labels()).toEqual(['1 create']);
  await sprint.exits(0, 'approve', '1');
  await asks('May it be committed', 'resume');
  expect(sprint.puppet.labels()).toEqual(['1 create', '1 dev', '1 review']);
  expect(sprint.subjects()).toEqual([]);
  await sprint.exits(0, 'approve', '1');
  await sprint.exits(0, 'resume');

  expect((await sprint.status()).state).toBe('done');
  expect(sprint.subjects()).toEqual(['feat(1): cut the sail', 'feat(2): tie the tail']);
  const dev = sprint.puppet.calls.filter(({ step }) => step === 'dev');
  expect(dev.map(({ prompt }) => prompt.includes('Use ripstop nylon.'))).toEqual([true, false]);
  const { stories } = JSON.parse((await sprint.exits(0, 'plan', 'all', '--json')).stdout);
  expect(stories.map(({ status }) => status)).toEqual(['done', 'done']);
  expect(sprint.read(`${SPEC}/stories.yaml`)).toBe(STORIES);
  expect(sprint.git('status', '--porcelain')).toBe('');
});

test("a story's edit of another's status does not land", async () => {
  const file = (status) => `---\nstatus: ${status}\n---\n\n- [x] Build it\n`;
  const sprint = await createSprint({
    board: null,
    files: {
      [`${SPEC}/stories.yaml`]: '- { id: 1, title: Sail }\n- { id: 2, title: Tail }\n',
      [`${SPEC}/stories/1-sail.md`]: file('ready-for-dev'),
      [`${SPEC}/stories/2-tail.md`]: file('ready-for-dev'),
    },
  });
  sprint.puppet.on('dev', (call) => [call.write('src/sail.txt', 'built\n'), call.editStory(() => file('in-review'))]);
  sprint.puppet.on('review', (call) => {
    for (const name of ['1-sail', '2-tail']) call.write(`${SPEC}/stories/${name}.md`, file('done'));
    giveVerdicts(call);
  });

  await sprint.exits(0, 'run', '1');

  expect(sprint.read(`${SPEC}/stories/1-sail.md`)).toContain(file('done'));
  expect(sprint.read(`${SPEC}/stories/2-tail.md`)).toBe(file('ready-for-dev'));
});
