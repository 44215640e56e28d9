import { isOnPath } from '../../system/programs.ts';
import type { Adapter, AgentRequest, Launch } from '../adapter.ts';
import { isClaudeModel } from '../claude/models.ts';
import { launchEnvironment } from '../environment.ts';
import { missingProgram } from '../probe.ts';
import { commandReader } from './reader.ts';

/** Any CLI that takes its prompt on standard input. */
export const command: Adapter = {
  countsUsage: false,
  knowsModel(model, { command: words }) {
    const isOnlyTold = !words.some((word) => word.includes('{model}'));
    return isOnlyTold || /claude[^/]*$/.test(words[0] ?? '') === isClaudeModel(model);
  },
  async check(name, { command: [program = ''] }, env) {
    return isOnPath(program, env) ? [] : [missingProgram(name, program, 'Install it')];
  },
  launch,
  reader: commandReader,
  stubs: [],
};

function launch(request: AgentRequest): Launch {
  const { settings, model = '', effort = '', place } = request;
  return {
    argv: fillIn(settings.command, { model, effort }),
    env: { ...launchEnvironment(request), STORYLOOP_MODEL: model, STORYLOOP_EFFORT: effort },
    reader: { kind: 'command', options: { tmp: place.tmp } },
  };
}

/** With nothing chosen, `--model {model}` and `--model={model}` are left out, so the CLI uses its own default. */
function fillIn(words: string[], values: Record<string, string>): string[] {
  const fill = (word: string): string => word.replace(/\{(model|effort)\}/g, (_, name: string) => values[name] ?? '');
  const isUnset = (word = ''): boolean => word !== '' && fill(word) === '';
  const isUnsetOption = (word: string, next?: string): boolean =>
    word.startsWith('-') && (word.includes('=') ? isUnset(word.slice(word.indexOf('=') + 1)) : isUnset(next));
  return words.filter((word, at) => !isUnset(word) && !isUnsetOption(word, words[at + 1])).map(fill);
}
