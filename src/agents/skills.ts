import { basename } from 'node:path';
import type { AgentRequest } from './adapter.ts';
import { filesIn } from './tail.ts';
import { toolName } from './tools.ts';

// A CLI describes every skill that it finds, in every request and to every subagent. BMAD installs dozens, and our
// prompts name the one that they need by its path.

export interface Skills {
  /** BMAD's and storyloop's. */
  unused: string[];
  /** The user has others, which an agent may well need and can only find in the list. */
  hasOthers: boolean;
}

export function listSkills(folders: string[]): Skills {
  const names = folders.flatMap(filesIn).map((path) => basename(path));
  const isUnused = (name: string): boolean => /^(bmad|gds)-|^storyloop$/.test(name);
  return { unused: names.filter(isUnused), hasOthers: names.some((name) => !isUnused(name) && !name.startsWith('.')) };
}

export function asksForSkills({ tools }: AgentRequest): boolean {
  return tools?.some((entry) => toolName(entry) === 'Skill') ?? false;
}
