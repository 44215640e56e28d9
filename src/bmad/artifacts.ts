import { posix } from 'node:path';
import type { Layout } from './layout.ts';

/** Folders that hold the project's own files too. */
const GENERAL = /^(\.|docs?|documentation|wiki|notes|site|website|content|src|app|lib|tests?|specs?)$/i;
const DEDICATED = /bmad|artifacts|^(stories|epics|sprints?|planning|implementation)$|^spec-/i;
const DOCUMENT = /\.(md|ya?ml|xml|patch)$/i;

/** Text, data and pictures. Anything else may be run or built, and code must never pass for paperwork. */
const INERT =
  /\.(md|markdown|txt|rst|adoc|log|ya?ml|xml|jsonl?|toml|[ct]sv|patch|diff|html?|mmd|mermaid|puml|drawio|excalidraw|svg|png|jpe?g|gif|webp|mp4|webm|pdf|docx|xlsx|pptx|bak|orig|storyloop|gitkeep|keep|DS_Store)$/i;
const MANIFEST =
  /(^|\/)(package(-lock)?\.json|[jt]sconfig[^/]*\.json|pyproject\.toml|Cargo\.toml|pom\.xml|requirements\.txt)$/;
const PAPERWORK_FOLDER = /^(stories|epics|sprint-artifacts|epic-[^/]+)\//;
const PAPERWORK = [
  /^(?!\d{4}-\d\d)(spec-)?([a-z][a-z\d]*-)?\d+[-.]\d+[a-z]?[-.](.*\.)?(md|xml)$/,
  /^(?!ADR|RFC)[A-Z]+-\d+[A-Z]?(-[^/]*)?\.md$/,
  /^(story-|([a-z\d]+-)?epics?[-.]|tech-spec-epic-|validation-report-|sprint-change-proposal-)/i,
  /^(bmad-(build|dev)-auto-result-|sprint-status\.|tests\/test-summary\.md$)/,
];

/**
 * Tells the sprint's documents from the product's files. It is asked about every path of a tree, so it touches no
 * disk.
 */
export function artifactTest({
  board,
  storiesDir,
  planningDir,
  deferredFile,
  epicsFiles,
}: Layout): (path: string) => boolean {
  const files = new Set([board, deferredFile, ...epicsFiles]);
  const names = new Set(['_bmad-output', storiesDir, planningDir, posix.dirname(board), posix.dirname(deferredFile)]);
  const folders = [...names].map((folder) => ({
    prefix: folder === '.' ? '' : `${folder}/`,
    holds: folderTest(posix.basename(folder)),
  }));
  return (path) =>
    files.has(path) || folders.some(({ prefix, holds }) => path.startsWith(prefix) && holds(path.slice(prefix.length)));
}

/** Whether a file among the sprint's documents is one itself, and no script, test or manifest that happens to lie there. */
export function isInert(path: string): boolean {
  return INERT.test(path) && !MANIFEST.test(path);
}

export function isRegenerated({ storiesDir, deferredFile }: Layout, path: string): boolean {
  return [storiesDir, posix.dirname(deferredFile)].some((folder) =>
    /^(epic-[^/]+-context|tests\/test-summary)\.md$/.test(posix.relative(folder, path)),
  );
}

/** A folder whose name tells nothing may hold the product's own documents and data. */
function folderTest(name: string): (path: string) => boolean {
  if (GENERAL.test(name)) return isPaperwork;
  return DEDICATED.test(name) ? () => true : (path) => DOCUMENT.test(path);
}

function isPaperwork(path: string): boolean {
  if (!DOCUMENT.test(path)) return false;
  if (PAPERWORK_FOLDER.test(path)) return true;
  return (!path.includes('/') || path.startsWith('tests/')) && PAPERWORK.some((pattern) => pattern.test(path));
}
