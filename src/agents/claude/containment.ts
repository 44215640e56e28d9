import { join } from 'node:path';
import type { Json } from '../../core/terms.ts';
import type { AgentRequest } from '../adapter.ts';
import { type Fields, fields, list } from '../json.ts';
import { DEFAULT_TOOLS, toolName, toolPattern, WEB_TOOLS } from '../tools.ts';
import { configuredFolders, gitPointers, writableFolders } from '../writable.ts';
import { hasSettingsFromStory } from './protected-files.ts';

const READERS = ['Read', 'Glob', 'Grep'];
const EDITORS = ['Edit', 'Write', 'NotebookEdit'];
const NEVER = ['Bash(git push)', 'Bash(git push *)', 'Bash(git stash)', 'Bash(git stash *)'];

const ALLOW = { hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'allow' } };
/** An allow rule has to name its server, and only Claude knows the user's servers. */
const ALLOW_MCP = {
  PreToolUse: [{ matcher: '^mcp__.*', hooks: [{ type: 'command', command: `echo '${JSON.stringify(ALLOW)}'` }] }],
};

/** The arguments that say what a session may do. A resumed session forgets them, so they are always given. `more` are further settings. */
export function containment(request: AgentRequest, more: Fields = {}): string[] {
  const { settings, access, place, approve = [], closed = [] } = request;
  const { tools = [...DEFAULT_TOOLS[access], ...(request.web ? WEB_TOOLS : [])] } = request;
  const allow = [...allowedTools(request, tools), ...allowedFiles(request, tools)];
  const readOnly =
    access === 'read' ? [fileRule('Edit', place.worktree)] : closed.map((path) => fileRule('Edit', path, ''));
  const usesAnyMcpTool = settings.mcp && access === 'write' && request.tools === undefined;
  const hooks = [usesAnyMcpTool ? ALLOW_MCP : {}, fields(more.hooks)];
  // `autoAllowBashIfSandboxed` would override a rule that asks about every command.
  const asksForEveryCommand = approve.some((entry) => toolName(entry) === 'Bash' && toolPattern(entry) === undefined);
  // `dontAsk` would deny a call that a person has approved.
  const readMode = approve.length > 0 ? 'default' : 'dontAsk';
  return [
    // No mode shows a prompt when headless. Bypassing permissions is no option, since Claude refuses that to root.
    ...['--permission-mode', access === 'write' ? 'acceptEdits' : readMode],
    ...['--tools', [...new Set([...tools, ...approve].map(toolName))].join(',')],
    ...(settings.mcp ? [] : ['--strict-mcp-config']),
    // A story's own settings could have hooks, which run outside the sandbox. Added folders still give their CLAUDE.md.
    ...(hasSettingsFromStory(place) ? ['--add-dir', place.cwd, place.worktree, '--setting-sources', 'user,local'] : []),
    // Rules go in JSON because the flags split theirs at spaces and commas, which paths may hold.
    '--settings',
    JSON.stringify({
      permissions: { allow, deny: [...NEVER, ...readOnly], ask: request.approve },
      sandbox: sandboxSettings(request, allow.includes('Bash') && !asksForEveryCommand),
      ...more,
      hooks: mergeHooks(hooks),
    }),
  ];
}

function mergeHooks(sets: Fields[]): Fields {
  const merged: Record<string, Json[]> = {};
  for (const [event, hooks] of sets.flatMap(Object.entries)) merged[event] = [...(merged[event] ?? []), ...list(hooks)];
  return merged;
}

function allowedTools({ settings, access }: AgentRequest, tools: string[]): string[] {
  // Left without a rule, a shell runs only commands that Claude knows to be read-only.
  const shellMayWrite = access === 'write' || settings.sandbox;
  return tools.filter(
    (tool) => ![...READERS, ...EDITORS].includes(toolName(tool)) && (tool !== 'Bash' || shellMayWrite),
  );
}

function allowedFiles(request: AgentRequest, tools: string[]): string[] {
  const { place, access } = request;
  const editable = access === 'write' ? [place.tmp, place.worktree, ...configuredFolders(request)] : [place.tmp];
  const readable = new Set([...editable, place.worktree]);
  const edits = tools.some((tool) => EDITORS.includes(toolName(tool))) ? editable : [];
  return [
    ...[...readable].map((folder) => fileRule('Read', folder)),
    ...edits.map((folder) => fileRule('Edit', folder)),
  ];
}

function fileRule(tool: 'Read' | 'Edit', path: string, below = '/**'): string {
  const pattern = path.replace(/[\\*?[\]]/g, '\\$&');
  return `${tool}(/${pattern.replace(/[\\()]/g, '\\$&')}${below})`;
}

function sandboxSettings(request: AgentRequest, anyCommand: boolean): Json {
  const { settings, access, place, closed = [] } = request;
  if (!settings.sandbox) return { enabled: false };
  // Claude opens most of the shared git folder by itself, the index and HEAD of the user's checkout and our runs included.
  const denyWrite =
    access === 'read'
      ? [place.worktree, place.gitCommonDir]
      : [
          ...gitPointers(place),
          ...['HEAD', 'index', 'storyloop'].map((name) => join(place.gitCommonDir, name)),
          ...closed,
        ];
  return {
    enabled: true,
    failIfUnavailable: true,
    autoAllowBashIfSandboxed: anyCommand,
    allowUnsandboxedCommands: false,
    filesystem: { allowWrite: writableFolders(request), denyWrite },
    network: { allowedDomains: ['*'], allowLocalBinding: true, allowAllUnixSockets: true },
    // On macOS, Go programs such as `gh` cannot check a certificate without this. The network is open in any case.
    enableWeakerNetworkIsolation: true,
  };
}
