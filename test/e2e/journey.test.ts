import { expect, test } from 'vitest';
import { readDeferredWork } from '../../src/bmad/deferred-entries.ts';
import { draftOf, entriesIn, LEDGER, sortingOf } from '../rig/drafts.ts';
import { realSprint, WORK } from '../rig/real-sprint.ts';
import { BOARD, createSprint } from '../rig/sprint.ts';

const EMPTY = {
  board: null,
  needs: undefined,
  commit: false,
  files: { 'TODO.md': '- list invoices\n- export them\n' },
};
const [LIST, EXPORT, MEND] = ['1-1-list', '1-2-export', '2-1-mend-list'];
const note = (text) => `printf '\\n${text}\\n' >> "$STORYLOOP_STORY_FILE"`;

/** Each gives the project, and the means to say what the agent does at the next start of a step. */
const AGENTS = {
  async 'the puppet'() {
    const sprint = await createSprint(EMPTY);
    const next = new Map();
    sprint.puppet.on(/./, (call) => {
      const label = `${call.story} ${call.step}`.trim();
      const { shell = WORK[call.step], answer } = next.get(label) ?? {};
      next.delete(label);
      return answer ? call.output(answer(call.prompt)) : call.sh(shell);
    });
    return { sprint, script: (label, act) => next.set(label, act) };
  },
  async 'the real claude'() {
    const sprint = await realSprint(EMPTY);
    const reply = (answer) => (request) => ({ tool: 'StructuredOutput', input: answer(promptOf(request)) });
    return { sprint, script: (label, { shell, answer }) => sprint.script(label, answer ? reply(answer) : { shell }) };
  },
};

function promptOf({ body }) {
  return body.messages
    .flatMap(({ content }) => content)
    .map((block) => block.text ?? block)
    .join('\n');
}

test.each(Object.keys(AGENTS))(
  'from an empty repository with a TODO.md to stories, a report, a rework, an undo and a sweep, with %s',
  async (agent) => {
    const { sprint, script } = await AGENTS[agent]();
    const json = async (...args) => JSON.parse((await sprint.exits(0, ...args, '--json')).stdout);
    const ledger = () => readDeferredWork(Buffer.from(sprint.read(LEDGER))).map(({ title, open }) => [title, open]);

    script('add', { answer: () => draftOf({ List: [], Export: ['List'] }) });
    script(`${LIST} dev`, { shell: `${WORK.dev} && ${note('## What was built\\n\\nA list, to see what is owed.')}` });
    script(`${LIST} review`, { shell: `${note('- [x] [Review][Defer] A typo in list')} && ${WORK.review}` });
    script(`${EXPORT} review`, { shell: `${note('- [x] [Review][Defer] A leak in export')} && ${WORK.review}` });
    await sprint.exits(0, 'add', 'TODO.md', '--yes', '--run', '--skip', 'retro');
    expect(sprint.subjects().slice(-2)).toEqual([`feat(${LIST}): list`, `feat(${EXPORT}): export`]);
    expect(sprint.git('log', '-1', '--format=%b', 'HEAD~')).toMatch(/^A list, to see what is owed\.\n/);
    expect((await sprint.exits(0, 'report')).stdout).toMatch(/1\.1 List.*A list, to see what is owed.*A typo in list/s);

    script(`${LIST} dev`, { shell: `${WORK.dev} && echo newest > ${LIST}.txt` });
    script(`${LIST} review`, { shell: WORK.review });
    expect(await json('rework', '1.1', 'sort newest first')).toMatchObject({ state: 'done' });
    expect(sprint.read(`${LIST}.txt`)).toBe('newest\n');

    expect(await json('undo', '1.2')).toMatchObject({ state: 'done' });
    expect(sprint.exists(`${EXPORT}.txt`)).toBe(false);
    expect(ledger()).toEqual([
      ['A typo in list', true],
      ['A leak in export', false],
    ]);

    script('sweep', { answer: (prompt) => sortingOf(entriesIn(prompt)) });
    await sprint.exits(0, 'sweep', '--skip', 'retro');
    expect(ledger().map(([, open]) => open)).toEqual([false, false]);
    expect(
      sprint
        .subjects()
        .filter((subject) => /^(feat|revert)/.test(subject))
        .slice(2),
    ).toEqual([`feat(${LIST}): sort newest first`, `revert(${EXPORT}): export`, `feat(${MEND}): mend list`]);
    expect(sprint.read(BOARD)).toMatch(new RegExp(`${LIST}: done\\s+${EXPORT}: backlog.*${MEND}: done`, 's'));
    expect(sprint.git('status', '--short', '--untracked-files=no')).toBe('');
  },
  600_000,
);
