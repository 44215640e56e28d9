import { dirname, join } from 'node:path';

/**
 * A puppet's call, keeping the contract of `bmad-build-auto`: it never writes the board, names its own spec, reports in
 * that file's front matter, refuses a blocked spec, and commits by itself. Given a condition, it halts as blocked.
 */
export function buildAuto(call, condition) {
  if (call.step === 'create') plan(call);
  else if (call.step === 'dev') build(call, condition);
  else call.work();
}

function plan(call) {
  const stories = dirname(call.env.STORYLOOP_STORY_FILE);
  const isFolder = call.prompt.includes('> Spec folder:');
  const name = isFolder ? call.story : `spec-${call.story.split('-', 2).join('-')}`;
  call.write(join(stories, `${name}-its-own-words.md`), specText('ready-for-dev'));
  if (!isFolder) call.write(join(stories, `epic-${call.env.STORYLOOP_EPIC}-context.md`), '# Context\n');
}

function build(call, given) {
  const spec = /Spec file: `(.+?)`/.exec(call.prompt)[1];
  const condition = call.read(spec).includes("'blocked'") ? 'blocked spec supplied' : given;
  if (condition) return call.write(spec, specText('blocked', `Blocking condition: ${condition}`));
  call.write(`src/${call.story}.txt`, 'built\n');
  call.write(spec, specText('done', 'Built and reviewed.'));
  call.sh('git add -A && git commit -qm "by the skill"');
}

export function specText(status, result) {
  const report = result ? `\n## Auto Run Result\n\n${result}\n` : '';
  return `---\ntitle: 'A spec'\nstatus: '${status}'\n---\n\n## Tasks & Acceptance\n\n- Build it\n${report}`;
}
