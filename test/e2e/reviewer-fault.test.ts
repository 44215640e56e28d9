import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createSprint } from '../rig/sprint.ts';

function breakKeeping(sprint) {
  const kept = join(sprint.runDir(), 'kept');
  rmSync(kept, { recursive: true });
  writeFileSync(kept, '');
  return kept;
}

function breakUndoing(sprint) {
  const attempts = join(sprint.runDir(), 'attempts');
  const patch = join(attempts, readdirSync(attempts).sort().at(-1), 'undone.patch');
  mkdirSync(patch);
  return patch;
}

test.each([breakKeeping, breakUndoing])("a reviewer's code does not outlive a fault: %o", async (breakIt) => {
  const sprint = await createSprint({ files: { '.gitignore': '_bmad-output\n' } });
  let obstacle = '';
  sprint.puppet.on('review', (call) => {
    call.write('src/1-1-a.txt', 'by the reviewer\n');
    call.write('src/more.txt', 'by the reviewer\n');
    call.work();
    obstacle = breakIt(sprint);
  });
  await sprint.exits(3, 'run');
  rmSync(obstacle, { recursive: true });
  sprint.puppet.on('review', (call) => call.work());

  await sprint.exits(0, 'retry', '1.1');
  await sprint.exits(0, 'resume');

  expect(sprint.git('grep', '', 'HEAD', '--', 'src')).toBe('HEAD:src/1-1-a.txt:1-1-a');
});
