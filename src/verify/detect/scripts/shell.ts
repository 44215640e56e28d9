import { type Command, forEachChild, parse, type SyntaxNode } from 'unbash';
import { resolve } from '../project.ts';

/** One program with its arguments, as it stands in a shell script. */
export interface SimpleCommand {
  /** Where it runs, after any `cd`. */
  dir: string;
  /** As written, with its variables and redirections. */
  text: string;
  words: string[];
  /** Whether the script goes on as if it had passed, as with `|| true`. */
  mayFail: boolean;
  /** Whether it stands in a condition, a loop, a pipe or a substitution, and so means something else by itself. */
  isNested: boolean;
}

type Place = Pick<SimpleCommand, 'mayFail' | 'isNested'> & { shell: { dir: string } };

const SEQUENCES = ['Script', 'Statement', 'CompoundList', 'BraceGroup'];
const SUBSHELLS = ['Subshell', 'CommandExpansion'];

export function simpleCommands(script: string, dir: string): SimpleCommand[] {
  const found: SimpleCommand[] = [];
  const add = (node: Command, { shell, ...place }: Place): void => {
    const words = node.name
      ? [node.name, ...node.args].map((word) => (word.type === 'Word' ? word.value : word.text))
      : [];
    const text = script.slice(node.pos, node.end);
    if (words[0] === 'cd' || words[0] === 'pushd') shell.dir = enter(shell.dir, dir, words[1]);
    else if (words[0] === 'popd') shell.dir = dir;
    else if (words.length > 0) found.push({ ...place, dir: shell.dir, text, words });
  };
  const visit = (node: SyntaxNode, place: Place): void => {
    if (node.type === 'AndOr') {
      const lastOr = node.operators.lastIndexOf('||');
      const isForgiving = /^(true|:|exit 0|echo\b[^;]*)$/.test(script.slice(node.commands.at(-1)?.pos, node.end));
      for (const [index, command] of node.commands.entries()) {
        const isFallback = node.operators.slice(0, index).includes('||');
        const mayFail = place.mayFail || (isForgiving && index <= lastOr);
        visit(command, { ...place, mayFail, isNested: place.isNested || isFallback });
      }
      return;
    }
    if (node.type === 'Command') add(node, place);
    const isLogged = node.type === 'Pipeline' && /^[^|]*\|\s*tee\b[^|]*$/.test(script.slice(node.pos, node.end));
    const isPlain = SEQUENCES.includes(node.type) || node.type === 'Subshell' || isLogged;
    const shell = SUBSHELLS.includes(node.type) ? { ...place.shell } : place.shell;
    forEachChild(node, (child) => visit(child, { ...place, shell, isNested: place.isNested || !isPlain }));
  };
  visit(parse(script), { shell: { dir }, mayFail: false, isNested: false });
  return found;
}

/** A computed folder, as in `cd "$(dirname "$0")/.."`, is nearly always the one that the script was started in. */
function enter(current: string, first: string, path = '-'): string {
  return /^-$|[$`~]/.test(path) ? first : resolve(current, path);
}
