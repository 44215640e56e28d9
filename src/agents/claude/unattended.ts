import { join } from 'node:path';
import type { AgentRequest } from '../adapter.ts';
import { homeOf } from '../environment.ts';
import type { Fields } from '../json.ts';
import { asksForSkills, listSkills } from '../skills.ts';

/** The settings that leave out of each request what an unattended step has no use for. */
export function unattendedSettings(request: AgentRequest): Fields {
  return {
    // The prompt says what to do with git, and storyloop makes the commit.
    includeGitInstructions: false,
    // It would also carry what a developer thought to the reviewer, and into the user's own chats.
    autoMemoryEnabled: false,
    ...(!asksForSkills(request) && shortSkillList(request)),
  };
}

/** A skill that is listed by its name alone can still be called, as when a step or another skill names it. */
function shortSkillList({ place, env }: AgentRequest): Fields {
  const homes = [
    join(place.cwd, '.claude'),
    join(place.worktree, '.claude'),
    env.CLAUDE_CONFIG_DIR || join(homeOf(env), '.claude'),
  ];
  const { unused, hasOthers } = listSkills(homes.map((home) => join(home, 'skills')));
  if (!hasOthers) return { skillListingMaxDescChars: 1 };
  return { skillOverrides: Object.fromEntries(unused.map((name) => [name, 'name-only'])) };
}
