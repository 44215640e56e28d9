import { amount, type Fields, fields, list, text } from '../json.ts';
import { actionLine, headline, outputLines, sayLines, warningLine } from '../pane.ts';

/** The pane's lines for one event. */
export function showEvent(event: Fields): string[] {
  const item = fields(event.item);
  switch (event.type) {
    case 'thread.started':
      return ['Codex'];
    case 'error':
      return [warningLine(text(event.message))];
    case 'item.started':
      return item.type === 'command_execution' ? [actionLine(describeAction(item))] : [];
    case 'item.completed':
      return showItem(item);
    default:
      return [];
  }
}

export function activityOf(item: Fields): string {
  return headline(describeAction(item) || text(item.text));
}

function showItem(item: Fields): string[] {
  if (item.type === 'agent_message') return sayLines(text(item.text));
  if (item.type === 'error') return [warningLine(text(item.message))];
  if (item.type === 'command_execution') {
    const code = amount(item.exit_code);
    return [...outputLines(text(item.aggregated_output)), ...(code ? outputLines(`exit code ${code}`) : [])];
  }
  const action = describeAction(item);
  return action ? [actionLine(action)] : [];
}

function describeAction(item: Fields): string {
  switch (item.type) {
    case 'command_execution':
      return `Run ${text(item.command).replace(/^\S*sh -l?c /, '')}`;
    case 'file_change':
      return `Edit ${list(item.changes)
        .map((change) => text(fields(change).path))
        .join(', ')}`;
    case 'web_search':
      return `Search ${text(item.query)}`;
    case 'mcp_tool_call':
    case 'collab_tool_call':
      return `Call ${text(item.server)} ${text(item.tool)}`;
    default:
      return '';
  }
}
