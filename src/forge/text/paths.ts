import { existsSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename } from 'node:path';
import { pathToFileURL } from 'node:url';

/** Where an absolute path can start: not inside a word, a relative path, a URL or a closing HTML tag. */
const START = String.raw`(?:file://|(?<![\p{L}\p{N}_./~…-])|(?<=\s-[A-Za-z]))(?!(?<=<)/\w+>)`;
const NAME = String.raw`[^\s/"'\x60<>()[\]{}|,;:*]`;
const ABSOLUTE = new RegExp(`${START}((?:/${NAME}+){2})(?:/${NAME}*)*`, 'gu');

/** Paths under a root become relative, and those under the home folder start with `~`. Of others, the last name stays. */
export function withoutMachinePaths(text: string, roots: readonly string[]): string {
  // A worktree may lie inside the project, so the longer root goes first.
  const relative = roots.toSorted((a, b) => b.length - a.length).reduce((rest, root) => rename(rest, root, '.'), text);
  // `/api/users` looks like a path too. So a path counts as this machine's only if its first two names exist here.
  return rename(rename(relative, homedir(), '~'), tmpdir(), '$TMPDIR').replace(ABSOLUTE, (path, top: string) =>
    !top.startsWith('/dev/') && existsSync(top.replace(/\.+$/, '')) ? `…/${basename(path)}` : path,
  );
}

function rename(text: string, folder: string, name: string): string {
  const path = folder.replace(/\/+$/, '');
  const spellings = path === '' ? [] : [path, pathToFileURL(path).pathname];
  if (!spellings.some((spelling) => text.includes(spelling))) return text;
  const forms = spellings.map((form) => form.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'));
  const whole = `(?:${forms.join('|')})(?!\\.?[\\p{L}\\p{N}_-])`;
  const renamed = text.replace(new RegExp(`${START}${whole}(/(?=${NAME}))?`, 'gu'), (_, slash = '') =>
    slash && name === '.' ? '' : name + slash,
  );
  // A path of several names is ours whatever stands before it, as after the `\n` of JSON or the `a` of a diff.
  return path.lastIndexOf('/') > 0 ? renamed.replace(new RegExp(whole, 'gu'), '/…') : renamed;
}
