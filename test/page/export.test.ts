import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { readyForDev } from '../rig/real-sprint.ts';
import { createSprint } from '../rig/sprint.ts';
import { node, openAttempt, serve, tabHolds, visit } from './rig.ts';

const MARKUP = '</script><img src=x onerror=alert(1)><!--<script>';
const TITLE = 'GET /api/v1/users/:id <img src=x onerror=alert(2)> </script> $(id)';
const SECRET = 'sk-live-4f9a8b7c6d5e';

/** A story that is parked on failing tests, with a word of its own in each kind of text. */
async function parkedSprint() {
  const ready = readyForDev('1-1-a');
  const sprint = await createSprint({
    ...ready,
    env: { PAYMENT_API_KEY: SECRET },
    config: {
      routes: [{ use: ['puppet:/srv/in-model/small.gguf'] }],
      verify: ['test ! -e broken || { echo "in-$(echo tests) at $PWD"; exit 1; }'],
    },
    files: {
      ...ready.files,
      '_bmad-output/planning-artifacts/epics.md': `## Epic 1: Kites\n\n### Story 1.1: ${TITLE}\n\nText.\n`,
      // With a secret that is new to the repository, the story would be sent back before its tests.
      'committed.txt': SECRET,
    },
  });
  sprint.puppet.on('dev', (call) => {
    call.work();
    call.print(`in-transcript ${MARKUP}\n`);
    call.write('broken', `in-diff ${MARKUP} ${SECRET}\n`);
  });
  await sprint.exits(3, 'run', '--note', 'in-prompt');
  const save = async (...flags) => {
    const file = join(sprint.root, 'run.html');
    await sprint.exits(0, 'ui', '--export', file, ...flags);
    return { html: readFileSync(file, 'utf8'), url: pathToFileURL(file).href };
  };
  return { sprint, save };
}

async function expectOnlyText({ sprint, save }) {
  const exported = await save('--details');
  expect(exported.html).not.toContain(SECRET);

  for (const url of [(await serve(sprint)).url, exported.url]) {
    const page = await visit(url);
    await node(page, TITLE).click();
    await openAttempt(page, 'dev');
    await tabHolds(page, 'Transcript', `in-transcript ${MARKUP}`);
    await tabHolds(page, 'Diff', `+in-diff ${MARKUP} [masked]`);
    await tabHolds(page, 'Tests', 'in-tests');
    await tabHolds(page, 'Prompt', 'in-prompt');
    expect(await page.locator('img').count()).toBe(0);
  }
}

/** It has no prompt, transcript, diff, test output or path, and replaces only a file that storyloop wrote. */
async function expectPlainExport({ sprint, save }) {
  expect((await sprint.story('1-1-a')).reason).toContain(`in-tests at ${sprint.root}`);
  const { html, url } = await save();
  for (const word of ['in-prompt', 'in-transcript', 'in-diff', 'in-tests', 'in-model', sprint.root])
    expect(html).not.toContain(word);

  const page = await visit(url);
  await page.getByText(/Exported copy, as of .*\d:\d\d/).waitFor();
  await node(page, TITLE, 'parked').click();
  await openAttempt(page, 'dev');
  await tabHolds(page, 'Gate', 'verifyfails');
  await tabHolds(page, 'Transcript', 'Left out of this copy.');
  expect(await page.locator('.controls').count()).toBe(0);

  const theirs = '<!doctype html>\n<title>storyloop</title>\n';
  sprint.write('index.html', theirs);
  expect((await sprint.exits(2, 'ui', '--export', 'index.html')).stderr).toContain('that storyloop wrote');
  expect(sprint.read('index.html')).toBe(theirs);
  await save();
}

test('markup stays text and secrets are masked, live and in an export, and a plain export has no details and no way to steer', async () => {
  const parked = await parkedSprint();
  await expectOnlyText(parked);
  await expectPlainExport(parked);
});
