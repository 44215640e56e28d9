import { type Fields, fields, list, text } from '../json.ts';

/** Claude adds it by itself to hand over a structured result. */
const ALWAYS_OFFERED = 'StructuredOutput';
const MOST_KEPT = 200;

/** Which tools a session has used. A call that was refused or failed is no use of one. */
export function toolLog(): { note(message: Fields): void; used(): string[] } {
  const called = new Map<string, string>();
  const used = new Set<string>();
  return {
    note(message): void {
      for (const block of list(message.content).map(fields)) {
        if (block.type === 'tool_use' && called.size < MOST_KEPT) called.set(text(block.id), text(block.name));
        if (block.type !== 'tool_result') continue;
        const name = called.get(text(block.tool_use_id));
        called.delete(text(block.tool_use_id));
        if (name && name !== ALWAYS_OFFERED && !block.is_error && used.size < MOST_KEPT) used.add(name);
      }
    },
    used: () => [...used],
  };
}
