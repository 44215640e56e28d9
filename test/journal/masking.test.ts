import { copyFileSync, mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readJournal } from '../../src/journal/read.ts';
import { noticeOnce, openJournal } from '../../src/journal/write.ts';
import { removeFolder } from '../rig/remove.ts';

test('a notice is masked, and is still news only once', () => {
  const dir = mkdtempSync(join(tmpdir(), 'sl-'));
  onTestFinished(() => removeFolder(dir));
  const file = join(dir, 'journal.jsonl');
  copyFileSync(join(import.meta.dirname, 'fixtures/format-1/runs/1-20270102-141852/journal.jsonl'), file);
  const journal = openJournal(readJournal(file), undefined, ['sk-kite-1', 'noticed']);

  for (const _ of [1, 2]) noticeOnce(journal, 'It said sk-kite-1', 'Drop sk-kite-1');
  journal.close();

  expect(journal.state.notices).toMatchObject([{ text: 'It said [masked]', fix: 'Drop [masked]' }]);
  expect(readFileSync(file, 'utf8')).not.toContain('sk-kite-1');
});
