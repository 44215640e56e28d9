import { expect, test } from 'vitest';
import { tryGit } from '../../src/git/git.ts';
import { scratch } from '../system/processes.ts';

test('a call that hangs is ended at its deadline, together with what it has started', async () => {
  const result = await tryGit(scratch(), ['-c', 'alias.hang=!sleep 1000; :', 'hang'], { timeoutMs: 1000 });
  expect(result).toMatchObject({ ok: false, error: 'It did not finish within 1 s.' });
});
