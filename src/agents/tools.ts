/** `Bash` for the entry `Bash(npm test *)` of a step's `tools`. */
export function toolName(entry: string): string {
  const name = entry.split('(', 1)[0] ?? entry;
  // Claude takes both names for the same tool.
  return name === 'Task' ? 'Agent' : name;
}

/** `npm test *` for the entry `Bash(npm test *)`, and undefined for an entry that stands for every call of its tool. */
export function toolPattern(entry: string): string | undefined {
  const pattern = /^[^(]*\((.*)\)$/s.exec(entry)?.[1]?.trim();
  return pattern === '*' || pattern === '' ? undefined : pattern;
}

/** Whether a listed name stands for this tool: as itself, or as the MCP server that has it. */
export function standsFor(listed: string, tool: string): boolean {
  return tool === listed || tool.startsWith(`${listed}__`);
}

export const DEFAULT_TOOLS = {
  write: ['Bash', 'Read', 'Edit', 'Write', 'Glob', 'Grep', 'Agent', 'Skill'],
  // Write is there for blocked.md, and reaches only the attempt's own folder.
  read: ['Bash', 'Read', 'Write', 'Glob', 'Grep', 'Agent', 'Skill'],
};

export const WEB_TOOLS = ['WebSearch', 'WebFetch'];

export const WRITING_TOOLS = ['Bash', 'Edit', 'Write', 'NotebookEdit'];

/** Nothing is known of what an MCP tool does, so it counts as one that writes. */
export function canWrite(tools: string[] | undefined): boolean {
  return tools?.some((entry) => WRITING_TOOLS.includes(toolName(entry)) || entry.startsWith('mcp__')) ?? true;
}
