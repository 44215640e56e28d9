import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { say, setBoardStatus, today } from './script.ts';

export async function retrospect(board: string, epic: string): Promise<void> {
  const folder = dirname(board);
  const storyFiles = readdirSync(folder).filter((name) => name.startsWith(`${epic}-`));
  const lines = storyFiles.sort().flatMap((name) => readFileSync(join(folder, name), 'utf8').split('\n'));
  await say(`Read ${storyFiles.length} story files.`);

  const name = `epic-${epic}-retro-${today()}.md`;
  writeFileSync(join(folder, name), document(epic, lines));
  setBoardStatus(board, `epic-${epic}-retrospective`, 'done');
  await say(`Wrote ${name}.`);
}

function document(epic: string, storyLines: string[]): string {
  const bullets = (prefix: string): string =>
    storyLines
      .filter((line) => line.startsWith(prefix))
      .map((line) => `- ${line.slice(prefix.length)}`)
      .join('\n');
  const deferred = bullets('- [x] [Review][Defer] ');
  return `---
epic: ${epic}
date: ${today()}
verdict: ${deferred ? 'accepted-with-open-items' : 'accepted'}
---
# Epic ${epic} retrospective

Written by the scripted demo agent, from the story files.

## Delivered

${bullets('# Story ')}

## Caught in review, and fixed

${bullets('- [x] [Review][Patch] ') || 'Nothing.'}

## Open work

${deferred || 'None.'}

## Action items

- Developer: when a criterion says "every date", test one on each side of the reference date.
`;
}
