import type { Adapter } from '../adapter.ts';
import { isClaudeModel } from '../claude/models.ts';
import { checkCodex } from './check.ts';
import { launchCodex, takeOverCodex } from './launch.ts';
import { codexReader } from './reader.ts';

export const codex: Adapter = {
  program: 'codex',
  sandbox: { reachesLocalhost: true },
  countsUsage: true,
  knowsModel: (model) => !isClaudeModel(model),
  check: checkCodex,
  launch: launchCodex,
  takeover: takeOverCodex,
  reader: codexReader,
  stubs: [],
};
