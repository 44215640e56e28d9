import { amount, type Fields, fields, list, text } from '../json.ts';
import { actionLine, headline, outputLines, sayLines, warningLine } from '../pane.ts';

const SUBJECTS = ['command', 'file_path', 'pattern', 'description', 'skill', 'url', 'query'];

/** The pane's lines for one event. A subagent's are indented. */
export function showEvent(event: Fields): string[] {
  const lines = linesOf(event);
  return event.parent_tool_use_id ? lines.map((line) => `  | ${line}`) : lines;
}

/** What a message of the model shows it to be doing. */
export function activityOf(event: Fields): string {
  const block = blocksOf(event).at(-1) ?? {};
  return headline(block.type === 'tool_use' ? describeCall(block) : text(block.text));
}

function linesOf(event: Fields): string[] {
  switch (event.type === 'system' ? event.subtype : event.type) {
    case 'init':
      return [headline(`Claude ${text(event.model)}`)];
    case 'assistant':
      return blocksOf(event).flatMap((block) =>
        block.type === 'tool_use' ? [actionLine(describeCall(block))] : sayLines(text(block.text)),
      );
    case 'user':
      return blocksOf(event).flatMap(({ content }) =>
        outputLines(
          text(content) ||
            list(content)
              .map((part) => text(fields(part).text))
              .join('\n'),
        ),
      );
    case 'prompt':
      return sayLines(text(event.text)).map((line) => `: ${line}`);
    case 'api_retry':
      return [
        warningLine(
          `Request failed (${amount(event.error_status) || 'no answer'}), retry ${amount(event.attempt)} of ${amount(event.max_retries)}`,
        ),
      ];
    case 'permission_denied':
      return [warningLine(`${text(event.tool_name)} was denied`)];
    case 'rate_limit_event':
      return fields(event.rate_limit_info).status === 'allowed_warning' ? [warningLine('Near the usage limit')] : [];
    case 'result':
      return list(event.errors).map((error) => warningLine(text(error)));
    default:
      return [];
  }
}

function blocksOf(event: Fields): Fields[] {
  return list(fields(event.message).content).map(fields);
}

function describeCall({ name, input }: Fields): string {
  return `${text(name)} ${SUBJECTS.map((key) => text(fields(input)[key])).find(Boolean) ?? ''}`;
}
