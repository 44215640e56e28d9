import type { Adapter } from '../adapter.ts';
import { checkClaude } from './check.ts';
import { launchClaude, takeOverClaude } from './launch.ts';
import { isClaudeModel } from './models.ts';
import { claudeReader } from './reader.ts';
import { removeStubs, STUBS, STUBS_ABOVE } from './stubs.ts';
import { watchClaudeTui } from './tui-events.ts';

export const claude: Adapter = {
  program: 'claude',
  sandbox: { reachesLocalhost: process.platform !== 'linux' },
  countsUsage: true,
  knowsModel: isClaudeModel,
  check: checkClaude,
  launch: launchClaude,
  takeover: takeOverClaude,
  reader: claudeReader,
  watchTui: watchClaudeTui,
  stubs: STUBS,
  stubsAbove: STUBS_ABOVE,
  cleanUp: removeStubs,
};
