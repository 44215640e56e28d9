import type { TaskPlan } from '../core/run-plan.ts';
import type { RunState } from '../core/state.ts';
import { findRunsHome, listRuns } from '../journal/paths.ts';
import { readJournal } from '../journal/read.ts';
import { UserError } from '../problem.ts';
import { oneLine } from '../text/plain.ts';
import { didYouMean } from '../text/suggest.ts';
import type { CommandSpec } from './commands/spec.ts';
import { print } from './output.ts';
import { stepIdsOf } from './target.ts';

// Each script hands over the words so far and gets a candidate a line. None lets the shell expand what comes back.
const SCRIPTS = new Map(
  Object.entries({
    bash: `_storyloop() {
  local word
  COMPREPLY=()
  while IFS= read -r word; do
    printf -v word %q "$word"
    COMPREPLY+=("$word")
  done < <(IFS=' '; storyloop completion bash --line="\${COMP_WORDS[*]:0:COMP_CWORD+1}" 2>/dev/null)
}
complete -o default -F _storyloop storyloop`,
    zsh: `#compdef storyloop
_storyloop() {
  local -a found
  found=(\${(f)"$(storyloop completion zsh --line="\${(j: :)words[1,CURRENT]}" 2>/dev/null)"})
  compadd -a found || _files
}
if [[ $funcstack[1] == _storyloop ]]; then _storyloop; else compdef _storyloop storyloop; fi`,
    fish: `function __storyloop
  storyloop completion fish --line=(commandline -cp | string collect) 2>/dev/null
end
complete -c storyloop -f -a '(__storyloop)'
complete -c storyloop -n '__fish_seen_subcommand_from demo workflow' -F`,
  }),
);

export default function completion(shell: string, { line }: { line?: string }, specs: CommandSpec[]): void {
  const shells = [...SCRIPTS.keys()];
  const script = SCRIPTS.get(shell);
  if (script === undefined) {
    const message = `There is no completion for "${oneLine(shell)}".${didYouMean(shell, shells)}`;
    throw new UserError({ message, fix: `Name one of ${shells.join(', ')}.` });
  }
  if (line === undefined) {
    print(script);
    return;
  }
  const words = line.trimStart().split(/\s+/).slice(1);
  const begun = words.pop() ?? '';
  for (const word of new Set(candidates(specs, words, begun))) if (word.startsWith(begun)) print(oneLine(word));
}

function candidates(specs: CommandSpec[], [name, ...given]: string[], begun: string): string[] {
  const names = specs.map(({ usage }) => usage.split(' ')[0] ?? '');
  if (name === undefined || name === 'help') return begun.startsWith('-') ? ['--help', '--version'] : names;
  const spec = specs[names.indexOf(name)];
  if (!spec) return [];
  const options = Object.entries(spec.options ?? {}).flatMap(([flags, description]) => (description ? [flags] : []));
  if (begun.startsWith('-')) return [...options.flatMap((flags) => flags.match(/--[\w-]+/) ?? []), '--help'];

  const valueAfter = (word = ''): string | undefined =>
    options.find((flags) => flags.split(/,? /).includes(word))?.match(/<(.+)>/)?.[1];
  const placed = given.filter((word, at) => !word.startsWith('-') && !valueAfter(given[at - 1])).length;
  const slots = spec.usage.split(' ').slice(1);
  const slot = slots[placed] ?? slots.findLast((each) => each.includes('...'));
  return valuesFor(valueAfter(given.at(-1)) ?? slot?.replace(/\W/g, ''));
}

function valuesFor(placeholder: string | undefined): string[] {
  const runs = listRuns(findRunsHome(process.cwd()));
  const latest = (): RunState[] => runs.slice(-1).map(({ journal }) => readJournal(journal).state);
  const tasks = (): TaskPlan[] => latest().flatMap((state) => [...state.tasks.values()].map(({ plan }) => plan));
  switch (placeholder) {
    case 'shell':
      return [...SCRIPTS.keys()];
    case 'run':
      return runs.map(({ id }) => id);
    case 'runstory':
      return [...runs.map(({ id }) => id), ...tasks().map(({ key }) => key)];
    case 'story':
      return tasks().map(({ key }) => key);
    case 'selection':
      return [
        'all',
        'next',
        ...tasks().flatMap(({ kind, key, epic }) => (kind === 'story' ? [key, ...(epic ? [`epic-${epic}`] : [])] : [])),
      ];
    case 'step':
      return latest().flatMap(({ plan }) => stepIdsOf(plan));
    default:
      return [];
  }
}
