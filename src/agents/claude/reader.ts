import type { Json } from '../../core/terms.ts';
import type { Progress, StreamReader } from '../adapter.ts';
import { type Fields, fields, list, text } from '../json.ts';
import { lastJson } from '../last-json.ts';
import { eventReader, headline } from '../pane.ts';
import { readPrice } from '../price.ts';
import { claudeEnding, isHopeless, type Signals, sandboxFailureIn } from './ending.ts';
import { claudeMeter } from './meter.ts';
import { activityOf, showEvent } from './show.ts';
import { toolLog } from './tool-log.ts';

export function claudeReader(options: Json): StreamReader {
  const { before, price, structured } = fields(options);
  const meter = claudeMeter(before, readPrice(price));
  const signals: Signals = { error: '', refusals: 0 };
  const tools = toolLog();
  let sessionId = '';
  let messageId = '';
  let model: string | undefined;
  let activity: string | undefined;
  let subagentsRunning = false;

  function note(event: Fields): void {
    switch (event.type === 'system' ? event.subtype : event.type) {
      case 'init':
        sessionId = text(event.session_id);
        model = headline(text(event.model)) || model;
        signals.result = undefined;
        break;
      case 'stream_event':
        notePart(fields(event.event), text(event.api_message_id));
        break;
      case 'assistant':
        tools.note(fields(event.message));
        meter.message(fields(event.message));
        activity = activityOf(event) || activity;
        if (!event.parent_tool_use_id) signals.error = text(event.error);
        if (!event.error) noteAnswer();
        break;
      case 'user':
        tools.note(fields(event.message));
        signals.sandboxFailure ??= sandboxFailureIn(fields(event.message));
        break;
      case 'api_retry':
        signals.refusals = event.error_status === 401 ? signals.refusals + 1 : 0;
        break;
      case 'rate_limit_event': {
        const limit = fields(event.rate_limit_info);
        signals.limit = limit.status === 'rejected' ? limit : undefined;
        break;
      }
      case 'background_tasks_changed':
        subagentsRunning = list(event.tasks).some((task) => fields(task).task_type === 'local_agent');
        break;
      case 'prompt':
        signals.result = undefined;
        break;
      case 'cost':
        meter.result(event);
        break;
      case 'result':
        meter.result(event);
        signals.result = event;
    }
  }

  function notePart(part: Fields, id: string): void {
    if (part.type === 'message_delta') meter.output(id || messageId, fields(part.usage));
    if (part.type !== 'message_start') return;
    messageId = text(fields(part.message).id);
    meter.message(fields(part.message));
    noteAnswer();
  }

  function noteAnswer(): void {
    signals.refusals = 0;
    signals.limit = undefined;
  }

  function progress(): Progress {
    return {
      session: sessionId ? { id: sessionId, totals: meter.totals() } : undefined,
      usage: meter.usage(),
      activity,
      model,
    };
  }

  return {
    read: eventReader(note, showEvent),
    progress,
    isOver: () => (signals.result !== undefined && !subagentsRunning) || isHopeless(signals),
    report(exit) {
      const ending = claudeEnding(signals, exit);
      if (ending.kind !== 'finished') return { ...progress(), ending };
      const said = text(signals.result?.result);
      return {
        ...progress(),
        ending,
        text: said,
        toolsUsed: tools.used(),
        output: signals.result?.structured_output ?? (structured ? lastJson(said) : undefined),
      };
    },
  };
}
