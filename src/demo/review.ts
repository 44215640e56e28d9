import { appendFileSync, readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { readStoryRecord } from '../bmad/story-record.ts';
import { type DemoStory, edit, say, scriptPath, setStoryStatus } from './script.ts';

interface Probe {
  claim: string;
  /** Gets the exports of the file under review. */
  holds(code: unknown): boolean;
  finding: string;
  minor?: boolean;
}

const HEADING = '### Review Findings';
const VERDICTS = /\n### Verdicts\n\n(?:- (?:un)?met: .*\n)*/;

/** The probes are prepared but the verdict is not: they run against the code in the worktree. */
export async function review(story: DemoStory): Promise<void> {
  const { file, probes }: { file: string; probes: Probe[] } = await load(scriptPath(story.key, 'review.js'));
  const code = await load(file);
  const { criteria } = readStoryRecord(readFileSync(story.storyFile, 'utf8'));
  const verdicts: string[] = [];
  let approved = true;
  for (const probe of probes) {
    const holds = probe.holds(code);
    await say(`${holds ? 'Holds' : 'FAILS'}: ${probe.claim}.`);
    const [, number, claim] = /^AC (\d): (.*)/.exec(probe.claim) ?? [];
    const criterion = criteria[Number(number) - 1]?.replace(/\.$/, '');
    if (criterion)
      verdicts.push(holds ? `- met: ${criterion}: ${claim}\n` : `- unmet: ${criterion}: ${probe.finding}\n`);
    if (holds) continue;
    record(story, `${probe.finding} [${file}]`, probe.minor === true);
    if (!probe.minor) approved = false;
  }
  edit(story.storyFile, (text) => `${text.replace(VERDICTS, '')}\n### Verdicts\n\n${verdicts.join('')}`);
  await setStoryStatus(story, approved ? 'done' : 'in-progress');
}

function load<Exports>(file: string): Promise<Exports> {
  return import(pathToFileURL(file).href);
}

function record({ storyFile }: DemoStory, finding: string, minor: boolean): void {
  const line = minor ? `- [x] [Review][Defer] ${finding}\n` : `- [ ] [Review][Patch] ${finding}\n`;
  const story = readFileSync(storyFile, 'utf8');
  if (story.includes(line)) return;
  appendFileSync(storyFile, story.includes(HEADING) ? line : `\n${HEADING}\n\n${line}`);
}
