import type { VNode } from 'preact';
import { memo } from 'preact/compat';
import { useState } from 'preact/hooks';
import { count } from '../../text/lists.ts';
import type { PageChange, PageFile } from '../model.ts';
import { filePath } from '../resources.ts';
import { useFirst } from './parts.tsx';
import { useResource } from './source.ts';

const ORDER: PageFile['kind'][] = ['code', 'paperwork', 'generated', 'lockfile'];
const LABELS = { code: '', paperwork: 'sprint document', generated: 'generated', lockfile: 'lockfile' };
/** What is unfolded at first: so many files, each of at most so many changed lines. */
const UNFOLDED = { files: 20, lines: 600 };
const MOST_LISTED = 500;
const MOST_LINES = 3000;
const LINE_CLASSES: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk', '\\': 'hunk' };

/** Every file is listed, the code first. The lines of each are loaded when it is unfolded. */
export function Diff({ change }: { change: PageChange }): VNode {
  const all = change === 'gone' ? [] : change.files.toSorted((a, b) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind));
  const [files, more] = useFirst(all, MOST_LISTED);
  if (change === 'gone') return <p class="empty">git no longer has this change.</p>;
  const total = (side: 'added' | 'removed'): number => all.reduce((sum, file) => sum + (file[side] ?? 0), 0);
  const mainKind = all[0]?.kind === 'paperwork' ? 'paperwork' : 'code';
  const unfolded = all
    .filter(({ kind, added, removed }) => kind === mainKind && (added ?? 0) + (removed ?? 0) <= UNFOLDED.lines)
    .slice(0, UNFOLDED.files);
  return (
    <div class="diff">
      <p class="total">
        {count(all.length, 'file')} <Counts added={total('added')} removed={total('removed')} />
      </p>
      {files.map((file) => (
        <File key={file.path} change={change.id} file={file} unfolded={unfolded.includes(file)} />
      ))}
      {more}
    </div>
  );
}

function File({ change, file, unfolded }: { change: string; file: PageFile; unfolded: boolean }): VNode {
  const [open, setOpen] = useState(unfolded);
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <span class="path">{file.from ? `${file.from} → ${file.path}` : file.path}</span>
        <span class="quiet">{LABELS[file.kind]}</span>
        <Counts {...file} />
      </summary>
      {open && <Lines key={change} path={filePath(change, file.path)} />}
    </details>
  );
}

function Counts({ added, removed }: Pick<PageFile, 'added' | 'removed'>): VNode {
  if (added === null) return <span class="quiet">binary or over 8 MB</span>;
  return (
    <>
      <span class="plus">+{added}</span> <span class="minus">−{removed}</span>
    </>
  );
}

const Lines = memo(({ path }: { path: string }): VNode => {
  const { value, fault } = useResource<string>(path);
  const [lines, more] = useFirst(value?.split('\n') ?? [], MOST_LINES);
  if (value === undefined) return <p class="empty">{fault ?? 'Reading…'}</p>;
  let next = 0;
  const numberOf = (line: string): number | undefined => {
    if (line.startsWith('@@')) next = Number(/\+(\d+)/.exec(line)?.[1]);
    return /^[ +]/.test(line) ? next++ : undefined;
  };
  return (
    <>
      <pre>
        {lines.map((line, index) => (
          <span key={index} class={LINE_CLASSES[line.charAt(0)]} data-line={numberOf(line)}>
            {`${line.replace(/^\\ /, '')}\n`}
          </span>
        ))}
      </pre>
      {more}
    </>
  );
});
