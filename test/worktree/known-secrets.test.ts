import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findSecrets } from '../../src/worktree/known-secrets.ts';
import { scratch } from '../system/processes.ts';

test.each(['utf8', 'utf16le'])('the secrets of an env file are known if it is saved as %s', (encoding) => {
  const dir = scratch();
  writeFileSync(join(dir, '.env'), '\uFEFFAPI_KEY=k9x2Lq77zzPw\r\nPORT=3000\r\n', encoding);
  const secrets = findSecrets({}, { files: ['.env'], named: [], folders: [] }, (path) => join(dir, path));
  expect([...secrets]).toEqual([['k9x2Lq77zzPw', 'API_KEY']]);
});
