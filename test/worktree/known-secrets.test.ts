import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findSecrets } from '../../src/worktree/known-secrets.ts';
import { scratch } from '../system/processes.ts';

test.each([
  ['utf8', '\uFEFF', 'Grün3Wiese!77'],
  ['utf16le', '\uFEFF', 'Grün3Wiese!77'],
  ['latin1', '', 'Gr\uFFFDn3Wiese!77'],
])('the secret of an env file in %s is known as a program would print it', (encoding, mark, printed) => {
  const dir = scratch();
  writeFileSync(join(dir, '.env'), `${mark}DB_PASSWORD=Grün3Wiese!77\r\nPORT=3000\r\n`, encoding);
  const secrets = findSecrets({}, { files: ['.env'], named: [], folders: [] }, (path) => join(dir, path));
  expect(secrets.get(printed)).toBe('DB_PASSWORD');
});
