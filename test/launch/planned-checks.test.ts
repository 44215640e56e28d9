import { expect, test } from 'vitest';
import { checksJson, checksText } from '../../src/launch/planned-checks.ts';
import { commandsIn } from '../../src/verify/commands.ts';
import { openProject } from '../rig/workspace.ts';

test('a workflow that does not parse is named with its line, unless the config has replaced the checks', async () => {
  const file = '.github/workflows/ci.yml';
  const { dir } = await openProject({ files: { [file]: 'on: push\njobs:\n\tci: {}\n' } });

  const commands = await commandsIn(dir, { config: {} });
  expect(checksText(commands, {})).toMatch(/ci\.yml:3: It is not valid YAML: Tabs .* Its checks are left out/);
  expect(checksJson(commands)).toMatchObject({ unreadCiFiles: [{ file, line: 3 }] });

  const config = { verify: ['make check'] };
  expect(checksText(await commandsIn(dir, { config }), config)).not.toContain(file);
});
