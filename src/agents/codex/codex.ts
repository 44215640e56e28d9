import type { Adapter } from '../adapter.ts';
import { checkCodex } from './check.ts';
import { launchCodex, takeOverCodex } from './launch.ts';
import { codexReader } from './reader.ts';

export const codex: Adapter = {
  check: checkCodex,
  launch: launchCodex,
  takeover: takeOverCodex,
  reader: codexReader,
  stubs: [],
};
