import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readDeferredWork } from '../../src/bmad/deferred-entries.ts';
import { readStoryRecord } from '../../src/bmad/story-record.ts';
import { createBegunSprint, inReview } from '../rig/begun.ts';
import { giveVerdicts, reject } from '../rig/puppet.ts';
import { ARTIFACTS, BOARD, createSprint } from '../rig/sprint.ts';
import { step, stepsCalled } from '../rig/steps.ts';

const PLANNING = '_bmad-output/planning-artifacts';
const LEDGER = `${ARTIFACTS}/deferred-work.md`;
const EPICS = '## Epic 1: Sums\n\n### Story 1.1: A\n\nA bad amount exits 2.\n';
const STORY = `# Story

**Status:** ready-for-dev

## I/O & Edge-Case Matrix

| Scenario | Expected |
| --- | --- |
| Empty file | prints 0 |

## Tasks

- [ ] Write it
`;
const append = (call, text) => call.editStory((story) => story + text);
const promptsOf = ({ puppet }, name) => puppet.calls.filter((call) => call.step === name).map(({ prompt }) => prompt);
const evidenceIn = (prompt) => /<evidence>(.*)<\/evidence>/s.exec(prompt)?.[1] ?? '';
const ready = (...keys) => ({
  board: Object.fromEntries(keys.map((key) => [key, 'ready-for-dev'])),
  needs: Object.fromEntries(keys.map((key) => [key, []])),
  files: Object.fromEntries(keys.map((key) => [`${ARTIFACTS}/${key}.md`, STORY])),
});

test.each(['tracked', 'ignored'])(
  'with %s documents, each step is held to the plan and to what is its own',
  async (how) => {
    const documents = { [`${PLANNING}/epics.md`]: EPICS, [`${PLANNING}/prd.md`]: '# PRD\n' };
    const sprint = await createSprint({
      board: { '1-1-a': 'ready-for-dev' },
      files: {
        ...documents,
        [`${ARTIFACTS}/1-1-a.md`]: STORY,
        [LEDGER]: '### DW-1: Slow\n\nstatus: open\n',
        '.gitignore': how === 'ignored' ? '_bmad-output/\n' : '',
      },
    });
    const { on } = sprint.puppet;
    on('dev', (call) => {
      call.work();
      if (call.attempt === 1) return call.write(BOARD, 'development_status: {{{\n');
      call.editStory((story) => story.replace(/\| Empty.*\n/, ''));
      append(call, '\n## Decisions\n\n- `1,250.00` is 1250\n');
      call.edit(LEDGER, (text) => text.replace('open', 'done'));
      giveVerdicts(call);
    });
    on('review', (call) => {
      if (call.attempt === 1) return call.setStatus('done');
      call.work();
      if (call.attempt === 3) return append(call, '- [x] [Review][Defer] The name is odd\n');
      append(call, '- [x] [Review][Patch] It exits 1\n');
      call.sh(`rm ${PLANNING}/prd.md`);
      call.write(`${PLANNING}/epics.md`, 'Anything goes.\n');
    });
    on('fix', (call) => {
      call.sh(call.attempt === 1 ? 'rm -r src' : 'mkdir src && echo mended > src/a.txt');
      call.work();
    });

    const { stdout } = await sprint.exits(0, 'run');

    expect(stepsCalled(sprint)).toEqual(['dev', 'dev', 'review', 'review', 'fix', 'fix', 'review']);
    const [dev, review, fix] = ['dev', 'review', 'fix'].map((name) => promptsOf(sprint, name));
    for (const prompt of [...dev, ...review, ...fix])
      expect(prompt).toMatch(/A bad amount exits 2.*Empty file \| prints 0/s);
    expect(evidenceIn(dev[1])).toContain('damaged the board');
    expect(review[0]).toMatch(/criteria altered: .*Empty file/);
    expect(evidenceIn(review[1])).toContain('no verdicts');
    expect(evidenceIn(fix[0])).toContain('It exits 1');
    expect(evidenceIn(fix[0])).not.toMatch(/"done"|prd\.md/);
    expect(evidenceIn(fix[1])).toContain('No code is changed');
    expect(evidenceIn(review[2])).toMatch(/^\nThe review step changed .*prd\.md.*undone\.\n$/);

    for (const [path, text] of Object.entries(documents)) expect(sprint.read(path)).toBe(text);
    expect(sprint.read(`${ARTIFACTS}/1-1-a.md`)).toContain('**Status:** done\n');
    expect(readDeferredWork(Buffer.from(sprint.read(LEDGER)))).toMatchObject([
      { id: 'DW-1', open: false },
      { id: 'DW-2', open: true, title: 'The name is odd' },
    ]);
    for (const said of ['`1,250.00` is 1250', 'The name is odd', 'prd.md', 'Empty file'])
      expect(stdout).toContain(said);
    const attempts = join(sprint.runDir(), 'attempts');
    const kept = readdirSync(attempts).map((name) =>
      readStoryRecord(readFileSync(join(attempts, name, 'story.md'), 'utf8')),
    );
    expect(kept.map(({ findings }) => findings[0]?.state).slice(2)).toEqual([
      undefined,
      'open',
      'ticked',
      'ticked',
      'ticked',
      'ticked',
    ]);
  },
);

test("a spike and a person's work reach the review, and ticks alone do not", async () => {
  const sprint = await createSprint(ready('1-1-spike', '1-2-domain', '1-3-lazy'));
  const { on, labels } = sprint.puppet;
  const onlyTicks = (call) => [call.work(), call.sh('rm -r src')];
  on('dev', (call) => [onlyTicks(call), call.write(`${ARTIFACTS}/notes-${call.story}.md`, 'All done.\n')]);
  on('spike dev', (call) => [onlyTicks(call), call.write(`${PLANNING}/adr-1.md`, 'We use SQLite.\n')]);
  on('spike review', (call) => {
    call.work();
    if (call.attempt === 1) call.write(`${PLANNING}/adr-1.md`, 'Mine.\n');
    if (call.attempt === 2) reject(call, 'It needs a prototype');
  });
  on('spike fix', (call) => [call.write('src/a.txt', 'code\n'), call.work()]);
  on('domain dev', (call) =>
    call.prompt.includes('Answered:') ? onlyTicks(call) : call.block('Buy it?\n- A: yes\n- B: no'),
  );
  await sprint.exits(3, 'run');
  await sprint.exits(0, 'answer', '1.2', 'Bought');

  await sprint.exits(0, 'run', '1.2');

  expect(sprint.subjects()).toEqual(['feat(1-1-spike): spike', 'feat(1-2-domain): domain']);
  expect(labels().filter((label) => label.endsWith('review'))).toEqual([
    '1-1-spike review',
    '1-1-spike review',
    '1-1-spike review',
    '1-2-domain review',
  ]);
  expect(sprint.read(`${PLANNING}/adr-1.md`)).toBe('We use SQLite.\n');
  const [spike, , withCode, domain] = promptsOf(sprint, 'review');
  expect(spike).toContain(`no code: It changes no code. Its work is ${PLANNING}/adr-1.md`);
  expect(withCode).not.toContain('no code:');
  expect(domain).toMatch(/Asked: Buy it\?.*B: no\n {2}Answered: Bought/s);
  expect(sprint.read(`${ARTIFACTS}/1-2-domain.md`)).toMatch(
    /\n## Answers\n\n- Asked: Buy it\? .* Answered: Bought\n\n###/,
  );
});

test.each(['tracked', 'ignored'])(
  'a task that the user adds to a %s story file meanwhile is done and reviewed first',
  async (how) => {
    const file = `${ARTIFACTS}/1-1-a.md`;
    const sprint = await createSprint({
      board: { '1-1-a': 'ready-for-dev' },
      files: {
        [file]: STORY,
        '.gitignore': how === 'ignored' ? '_bmad-output/\n' : '',
      },
    });
    sprint.puppet.on('fix', (call) => [call.editStory((story) => story.replace('[ ]', '[x]')), call.work()]);
    sprint.puppet.on('review', (call) => {
      call.work();
      if (call.attempt > 1) return;
      sprint.edit(file, (story) => story.replace('## I/O', '-\u00a0[ ] Log it too\n\n## I/O'));
      if (how === 'tracked') sprint.commit();
    });

    await sprint.exits(0, 'run');

    expect(stepsCalled(sprint)).toEqual(['dev', 'review', 'fix', 'review']);
    expect(evidenceIn(promptsOf(sprint, 'fix')[0])).toContain('Log it too');
  },
);

test('a rejection is mended and reviewed, a commit message stays out of prompts, and late guidance is reported', async () => {
  const options = ready('1-1-a');
  const sprint = await createSprint({
    ...options,
    files: { ...options.files, '.storyloop/steps/45-ok.md': step({ ask: 'Land it?' }, '') },
  });
  sprint.write('.git/hooks/commit-msg', '#!/bin/sh\ngrep -q ABC-1 "$1"\n', { mode: 0o755 });
  await sprint.exits(3, 'run');
  await sprint.exits(0, 'reject', '1.1', 'Sort newest first');
  await sprint.exits(0, 'retry', '1.1');
  await sprint.exits(3, 'resume');

  expect(stepsCalled(sprint)).toEqual(['dev', 'review', 'fix', 'review']);
  for (const { prompt } of sprint.puppet.calls.slice(2))
    expect(prompt).toContain('A person rejected the work: Sort newest first');
  expect((await sprint.story('1-1-a')).reason).toContain('No code has changed since you rejected it.');

  await sprint.exits(0, 'answer', '1.1', 'Use tabs');
  await sprint.exits(0, 'approve', '1.1');
  await sprint.exits(3, 'resume');
  await sprint.exits(0, 'answer', '1.1', 'ABC-1 sums');
  const { stdout } = await sprint.exits(0, 'run');

  expect(sprint.subjects()).toEqual(['ABC-1 sums']);
  expect(sprint.read(`${ARTIFACTS}/1-1-a.md`)).toContain(
    '- [x] [Review][Patch] A person rejected the work: Sort newest first',
  );
  expect(stdout).toContain('No agent saw this before it landed: Use tabs');
  expect(stdout).not.toContain('landed: ABC-1');
});

test("a retrospective's rejection is the headline, with its action items", async () => {
  const sprint = await createBegunSprint({
    board: { ...inReview('1-1-a'), 'epic-1-retrospective': 'optional' },
  });
  sprint.puppet.on('retro', (call) => {
    call.work();
    call.edit(
      `${ARTIFACTS}/epic-1-retro-2027-01-02.md`,
      (text) => `---\nverdict: rejected\n---\n${text}\n## Action items\n\n- Tess: add the export\n`,
    );
  });
  await sprint.exits(0, 'run');

  const [headline, , , ...rest] = (await sprint.exits(0, 'status')).stdout.split('\n');

  expect(headline).toMatch(/: epic 1 was rejected by its retrospective$/);
  expect(rest.slice(0, 3).join('\n')).toMatch(/^Rejected\n.*epic-1-retro-2027-01-02.md.*\n.*Tess: add the export$/);
});
