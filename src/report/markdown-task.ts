import { runNumber } from '../journal/run-number.ts';
import { formatDuration } from '../text/duration.ts';
import { joined } from '../text/lists.ts';
import { blockText, codeBlock, inlineCode, inlineText } from '../text/markdown.ts';
import { gist } from '../views/explain.ts';
import { capital, formatCost } from '../views/format.ts';
import { resultText } from '../views/results.ts';
import { checksLine } from './checks-line.ts';
import type { ChangedFile, JudgedCriterion, TaskReport } from './model.ts';
import { isGap } from './task-report.ts';

const MOST_FILES = 20;
const VERDICTS = { met: '✓ Met', unmet: '✗ Not met', deferred: '… Left to a person' };

export function taskMarkdown(task: TaskReport, branch: string | undefined): string {
  const { number, key, title, findings, deferred, remarks, results = {} } = task;
  const list = (label: string, items: string[]): string => section(`**${label}**`, bullets(items.map(inlineText)));
  const heading = number ? `${number} ${title}` : task.kind === 'story' && title !== key ? `${key}: ${title}` : title;
  return joined(
    '\n\n',
    `## ${inlineText(heading)}`,
    `${inlineText(standing(task, branch))}.`,
    blockText(task.built),
    section('**Criteria**', bullets(task.criteria.map(criterionLine))),
    section('**Found in review**', bullets(findings.map(findingLine))),
    list('Decided for you', task.decisions),
    list('You said', task.guidance),
    list(
      'Deferred',
      deferred.map(({ text, forPerson }) => (forPerson ? `For you: ${text}` : text)),
    ),
    list(
      'Worth a look',
      remarks.filter((remark) => !task.checks || !isGap(remark)).map(({ kind, text }) => `${kind}: ${text}`),
    ),
    section('**Try it**', blockText(task.howToTry)),
    ...Object.entries(results).map(([step, value]) => section(`**Result of ${step}**`, codeBlock(resultText(value)))),
    section('**Details**', bullets(detailLines(task))),
  );
}

/** Empty if it has no body. */
export function section(heading: string, body: string): string {
  return body && `${heading}\n\n${body}`;
}

export function bullets(items: string[]): string {
  return items.map((item) => `- ${item}`).join('\n');
}

export function standing({ state, commit, delivered, undone, reason }: TaskReport, branch: string | undefined): string {
  if (commit) {
    const id = commit.slice(0, 7);
    if (undone) return `Landed as ${id}, and undone in run ${runNumber(undone.run)} by ${undone.commit.slice(0, 7)}`;
    return delivered ? joined(' on ', `Landed as ${id}`, branch) : `Landed as ${id}, and not delivered`;
  }

  const why = state === 'parked' ? '' : gist(reason).replace(/\.$/, '');
  return why.startsWith('Waits ') ? why : joined(': ', capital(state), why);
}

function criterionLine({ criterion, verdict, evidence, judgedAs }: JudgedCriterion): string {
  const proof = joined(': ', judgedAs && `Judged as "${judgedAs}"`, evidence);
  const line = `${verdict ? VERDICTS[verdict] : 'No verdict'}: ${inlineText(criterion)}`;
  return joined('\n  - ', line, proof && inlineText(proof));
}

function findingLine({ text, mended, dispute }: TaskReport['findings'][number]): string {
  const outcome = dispute === undefined ? (mended ? 'Mended' : 'Open') : 'Disputed, and not mended';
  return joined('\n  - ', inlineText(`${outcome}: ${text}`), dispute && inlineText(dispute));
}

function detailLines(task: TaskReport): string[] {
  const { checks, files, usage, steps } = task;
  const paid = steps.filter(({ agents }) => agents.length > 0);
  const isOneAgent = new Set(paid.flatMap(({ agents }) => agents)).size === 1;
  const byStep = paid.map(({ step, attempts, agents, ...spent }) =>
    joined(' ', step, attempts > 1 && `×${attempts}`, !isOneAgent && `on ${agents.join(' and ')}`, formatCost(spent)),
  );
  const cost = joined(', ', formatDuration(usage.ms), formatCost(usage));
  return [
    ...(checks
      ? [`Checks: ${checksLine(checks, inlineCode)}`, ...checks.gaps.map((gap) => `Not covered: ${inlineText(gap)}`)]
      : []),
    task.kind === 'story' && files ? `New dependencies: ${dependenciesLine(task)}` : '',
    files ? `Files: ${filesLine(files)}` : '',
    steps.length > 0 ? `Cost: ${inlineText(joined(' ', cost, byStep.length > 0 && `(${byStep.join(', ')})`))}` : '',
  ].filter(Boolean);
}

/** The dependencies that the story file names. If it names none, any manifest that the commit changes is pointed out. */
function dependenciesLine({ dependencies, files }: TaskReport): string {
  const manifests = (files ?? []).filter(({ kind }) => kind === 'manifest').map(({ path }) => inlineCode(path));
  const changed = manifests.length > 0 && `It changes ${manifests.join(', ')}.`;
  if (dependencies?.length) return dependencies.map(inlineText).join('; ');
  if (!changed) return dependencies ? 'none.' : 'none are named.';
  return `none are named. ${changed}`;
}

function filesLine(files: ChangedFile[]): string {
  const code = files.filter(({ kind }) => kind !== 'paperwork');
  // A retrospective, or a story that asked for a document, has nothing else.
  const shown = (code.length > 0 ? code : files).slice(0, MOST_FILES);
  const sizeOf = ({ added, removed }: ChangedFile): string =>
    added === null ? 'binary' : joined(' ', added > 0 && `+${added}`, Boolean(removed) && `−${removed}`);
  const rest = files.length - shown.length;
  const more = code.length > MOST_FILES || code.length === 0 ? `${rest} more` : `${rest} of the sprint's documents`;
  const named = shown.map((file) => joined(' ', inlineCode(file.path), sizeOf(file)));
  return joined(', ', ...named, rest > 0 && `and ${more}`) || 'none.';
}
