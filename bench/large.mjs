// The commands that follow a sprint, in a small project and in a large one.
import { join } from 'node:path';
import { manyFiles, repeat } from './commands.mjs';
import { peaks } from './footprint.mjs';
import { numbered, STORIES, sprintProject, writeFiles } from './project.mjs';

const DRAFT = {
  epic: 'Invoices',
  stories: [{ title: 'Export', text: 'A clerk exports invoices.', criteria: ['It works.'], needs: [] }],
  leftOut: [],
};

/** What the scripted agent does besides its usual work. It leaves every deferred entry to a person. */
const SCRIPTS = {
  dev: 'echo "$EPOCHREALTIME" >>"src/$story.txt"',
  add: `echo '${JSON.stringify(DRAFT)}' | sed "s/Export/Export $RANDOM/" >"$STORYLOOP_TMP/output.json"`,
  sweep: String.raw`entries=$(sed -n 's/.*<entry id=\("[^"]*"\).*/{"id":\1,"question":"Which?"}/p' | paste -sd, -)
echo "{\"mended\":[],\"stories\":[],\"forPerson\":[$entries]}" >"$STORYLOOP_TMP/output.json"`,
};

/** Each gives the arguments for the nth repetition. Those that write come last, as they begin runs of their own. */
const COMMANDS = {
  status: () => ['status'],
  'status STORY': () => ['status', '1.1'],
  'logs STORY': () => ['logs', '1.1'],
  report: () => ['report'],
  'report STORY': () => ['report', '1.1'],
  'ui --export': (_, root) => ['ui', '--export', join(root, 'page.html')],
  'add --yes': (nth) => ['add', `export invoices, take ${nth}`, '--yes'],
  'plan, with an estimate': () => ['plan', 'all'],
  doctor: () => ['doctor'],
  rework: (nth) => ['rework', `1.${nth}`, 'sort newest first'],
  undo: (nth) => ['undo', `1.${nth + 3}`],
  'sweep --dry-run': () => ['sweep', '--dry-run', '--fresh'],
};

/** Runs a sprint of this many stories, then adds the files and a deferred entry for each tenth story, and times the commands. */
export async function measureProject({ stories, files }) {
  const project = sprintProject(
    numbered(stories, () => ({ needs: [] })),
    { scripts: SCRIPTS },
  );
  try {
    const megabytes = await peaks(project, ['run', 'all']);
    const entries = Array.from({ length: stories / 10 }, (_, at) => `- The total of basket ${at} is rounded twice.\n`);
    writeFiles(project.dir, {
      ...manyFiles(files),
      [`${STORIES}/deferred-work.md`]: `# Deferred work\n\n## Deferred from: code review of 1-1-story\n\n${entries.join('')}`,
    });
    project.git('add', '-A');
    project.git('-c', 'gc.auto=0', 'commit', '-qm', 'more files');
    return { megabytes, nodeStarts: await timeCommands(project) };
  } finally {
    project.remove();
  }
}

async function timeCommands(project) {
  const nodeStarts = new Map();
  for (const [name, argsFor] of Object.entries(COMMANDS)) {
    let nth = 0;
    nodeStarts.set(name, await repeat(async () => (await project.cli(argsFor(++nth, project.root))).ms, 3));
  }
  return nodeStarts;
}
