import { join } from 'node:path';
import type { Json } from '../../core/terms.ts';
import { oneLine, shellWord } from '../../text/plain.ts';
import type { Ending, TuiWatch } from '../adapter.ts';
import { amount, type Fields, fields, list, parseJson, text } from '../json.ts';
import { filesIn, tailFile } from '../tail.ts';

const DIALOG = /enter to (confirm|continue|select)|esc to (cancel|exit)|❯ *\d\. /i;
const QUOTED_OF_SCREEN = 400;

/** Turns the TUI's hooks and transcripts into the events of a headless session, so that one reader serves both. */
export function watchClaudeTui(options: Json): TuiWatch {
  const { hookLog, since, checkout } = fields(options);
  const newHooks = tailFile(text(hookLog));
  const transcripts = new Map<string, () => Fields[]>();
  let main = '';
  let turn: { stop?: Fields; closed?: boolean; ended?: boolean } = {};

  function endTurn(result: Fields): Fields[] {
    if (turn.ended) return [];
    turn.ended = true;
    return [{ type: 'result', is_error: false, result: turn.stop?.last_assistant_message, ...result }];
  }

  function fromHook(hook: Fields): Fields[] {
    switch (hook.hook_event_name) {
      case 'SessionStart':
        main = text(hook.transcript_path);
        if (hook.source === 'compact') return [];
        turn = {};
        return [{ type: 'system', subtype: 'init', session_id: hook.session_id, model: hook.model }];
      case 'UserPromptSubmit':
        turn = {};
        return [{ type: 'prompt', text: hook.prompt }];
      case 'Stop':
        turn.stop = hook;
        return [];
      case 'StopFailure':
        return [
          { type: 'assistant', error: hook.error },
          ...endTurn({ is_error: true, terminal_reason: 'api_error', result: hook.last_assistant_message }),
        ];
      case 'Notification':
        // A turn that a person interrupts has no Stop.
        return hook.notification_type === 'idle_prompt' ? endTurn({}) : [];
      case 'SessionEnd':
        return hook.reason === 'prompt_input_exit' ? endTurn({}) : [];
      default:
        return [];
    }
  }

  function newRecords(): Fields[] {
    const subagents = main ? filesIn(join(main.replace(/\.jsonl$/, ''), 'subagents')) : [];
    for (const file of [main, ...subagents]) {
      if (file.endsWith('.jsonl') && !transcripts.has(file)) transcripts.set(file, tailTranscript(file, amount(since)));
    }
    return [...transcripts.values()].flatMap((read) => read());
  }

  return {
    lines(): string[] {
      const hooked = [...newHooks()].flatMap((line) => fromHook(fields(parseJson(line))));
      const records = newRecords();
      // One of the user's own Stop hooks may send Claude back to work, so the turn must be seen to close as well.
      for (const { type, subtype, isSidechain } of records) {
        if (!isSidechain && (type === 'assistant' || subtype === 'turn_duration')) turn.closed = type !== 'assistant';
      }
      const ended = turn.stop && turn.closed ? endTurn({}) : [];
      return [...hooked, ...records.flatMap(fromRecord), ...ended].map((event) => JSON.stringify(event));
    },
    hasStarted: () => main !== '',
    isDialog: (screen) => DIALOG.test(screen),
    stuckAt: (screen) => stuckAt(screen, text(checkout)),
  };
}

/** A resumed session's transcript begins with earlier work, and not every record has a time. */
function tailTranscript(file: string, since: number): () => Fields[] {
  const newLines = tailFile(file);
  let isNew = false;
  return () => {
    const records: Fields[] = [];
    for (const line of newLines()) {
      const record = fields(parseJson(line));
      isNew ||= Date.parse(text(record.timestamp)) >= since;
      if (isNew) records.push(record);
    }
    return records;
  };
}

function fromRecord(record: Fields): Fields[] {
  const { type, message, error, quotaLimits } = record;
  const parent_tool_use_id = record.isSidechain ? (record.agentId ?? 'subagent') : null;
  switch (type) {
    case 'assistant':
      return [
        { type, message, error, parent_tool_use_id },
        ...(quotaLimits && error ? [{ type: 'rate_limit_event', rate_limit_info: quotaLimits }] : []),
      ];
    case 'user':
      return list(fields(message).content).length > 0 ? [{ type, message, parent_tool_use_id }] : [];
    case 'cost-state':
      return [{ type: 'cost', total_cost_usd: record.totalCostUSD, modelUsage: record.modelUsage }];
    default:
      return [];
  }
}

function stuckAt(screen: string, checkout: string): Ending {
  // Frames and the logo say nothing.
  const shown = oneLine(screen.replace(/[\u2500-\u259f*]/g, ' ')).slice(0, QUOTED_OF_SCREEN);
  return {
    kind: 'environment',
    reason: `Claude did not get past its first-run questions.${shown ? ` It showed: ${shown}` : ''}`,
    fix: `Run \`claude\` once in ${shellWord(checkout)}, answer them and leave it. Or use \`mode: headless\`, which asks nothing.`,
  };
}
