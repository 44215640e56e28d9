import { shellWord } from '../../../text/plain.ts';
import { MAKEFILES, parseMakefile } from '../../makefile.ts';
import type { Ecosystem } from '../ecosystem.ts';
import { foldersWith } from '../project.ts';
import { candidatesByName } from '../script-names.ts';
import { allCalls } from '../scripts/call.ts';
import { rulesOf, UP_TO_DATE } from '../scripts/make-rules.ts';
import { trace } from '../scripts/trace.ts';

const MAKEFILE = new RegExp(`^(${MAKEFILES.join('|')})$`);

export const make: Ecosystem = {
  manifests: MAKEFILE,
  detect: (project) =>
    [...foldersWith(project, MAKEFILE)].map((dir) => {
      const targets = [...rulesOf(project, dir).keys()].filter((target) => !/[./%]/.test(target));
      const command = (target: string): string => {
        const run = `make ${shellWord(target)}`;
        // A folder named like a rule that is not phony makes `make` succeed without running it. -B runs it regardless.
        const isShadowed = allCalls(trace(project, { dir, run })).some(({ fault }) => fault === UP_TO_DATE);
        return isShadowed ? `make -B ${shellWord(target)}` : run;
      };
      return { dir, candidates: candidatesByName(dir, targets, command) };
    }),
  testCommandText(_name, text) {
    const { rules } = parseMakefile(text);
    const wanted = new Set(['test']);
    for (const target of wanted) for (const need of rules.get(target)?.needs ?? []) wanted.add(need);
    return [...wanted].flatMap((target) => rules.get(target)?.recipe ?? []).join('\n');
  },
};
