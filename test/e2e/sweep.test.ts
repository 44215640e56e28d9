import { expect, test } from 'vitest';
import { readDeferredWork } from '../../src/bmad/deferred-entries.ts';
import { entriesIn, LEDGER, sortingOf } from '../rig/drafts.ts';
import { createSprint } from '../rig/sprint.ts';

const section = (number, title) => `### DW-${number}: ${title}\n\norigin: story 1-1-a\nstatus: open\n\n`;
const openIds = (sprint) =>
  readDeferredWork(Buffer.from(sprint.read(LEDGER))).flatMap(({ id, open }) => (open ? id : []));

test('entries are sorted in parts, bundles run side by side and close their own, and nothing is paid for twice', async () => {
  const titles = ['A leak in cart', 'A crash in cart', 'Somebody must decide', 'A typo in menu'];
  const ledger = [...titles, ...Array(40).fill('It is gone')].map((title, index) => section(index + 1, title)).join('');
  const sprint = await createSprint({ board: { 'epic-1': 'done', '1-1-a': 'done' }, files: { [LEDGER]: ledger } });
  const { puppet } = sprint;
  const sort = (call) => call.output(sortingOf(entriesIn(call.prompt)));
  const sweeps = () => puppet.calls.filter(({ step }) => step === 'sweep');
  expect((await sprint.exits(2, 'sweep', 'DW-99')).stderr).toContain('no entry "DW-99"');

  // Both parts are at work at once. One leaves an entry out, and is told so.
  const held = [puppet.hold('sweep'), puppet.hold('sweep')];
  puppet.on('sweep', sort);
  const killed = sprint.cli('sweep');
  const parts = await Promise.all(held);
  killed.kill('SIGKILL');
  await killed;
  for (const call of parts) {
    call.output(sortingOf(entriesIn(call.prompt).filter(({ id }) => id !== 'DW-3')));
    call.exit();
  }
  const shown = await sprint.exits(0, 'sweep', '--dry-run');
  expect(shown.stdout).toMatch(
    /Already mended.*Worth doing\n {2}2.1 {2}Mend cart\n {4}DW-1 .*For you\n {2}DW-3 .*currency/s,
  );
  expect(sweeps()[2].prompt).toContain('The entry DW-3 is in no list.');
  expect([sprint.subjects(), sprint.read(LEDGER)]).toEqual([[], ledger]);

  const creating = ['2-1-mend-cart create', '2-2-mend-menu create'].map(puppet.hold);
  puppet.on('2-2-mend-menu dev', (call) => call.block('Which spelling?'));
  const first = sprint.exits(3, 'sweep', '--skip', 'review', '--json');
  const [cart, menu] = await Promise.all(creating);
  expect(cart.prompt).toMatch(/A leak in cart.*A crash in cart/s);
  expect(cart.prompt).not.toContain('A typo in menu');
  for (const call of [cart, menu]) call.finish();
  const { mended, bundles, forPerson, stories } = JSON.parse((await first).stdout);
  expect([mended.length, bundles.length, forPerson.length, stories.length]).toEqual([40, 2, 1, 2]);
  expect(openIds(sprint)).toEqual(['DW-3', 'DW-4']);
  expect(sprint.git('show', 'HEAD', '--', LEDGER).match(/^\+resolution: story 2-1-mend-cart$/gm)).toHaveLength(2);
  expect(sweeps()).toHaveLength(3);

  // The parked bundle goes on, and only the entry that has been answered is sorted again.
  sprint.edit(LEDGER, (text) => text.replace('answer:', 'answer: The prices are gone.'));
  sprint.commit();
  puppet.on('2-2-mend-menu dev', (call) => call.work());
  await sprint.exits(0, 'sweep', '--skip', 'review');
  expect(
    sweeps()
      .slice(3)
      .map(({ prompt }) => entriesIn(prompt).map(({ id }) => id)),
  ).toEqual([['DW-3']]);
  expect(openIds(sprint)).toEqual([]);
  expect((await sprint.exits(0, 'sweep')).stdout).toContain('Nothing to sweep');
  expect(sprint.git('status', '--porcelain')).toBe('');
});
