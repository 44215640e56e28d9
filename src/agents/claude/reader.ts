import type { Json, WeeklyUsage } from '../../core/terms.ts';
import type { StreamReader } from '../adapter.ts';
import { type Fields, fields, list, text } from '../json.ts';
import { headline } from '../pane.ts';
import { readPrice } from '../price.ts';
import { eventReader } from '../reader.ts';
import { weeklyUsage } from '../weekly.ts';
import { cannotRecover, claudeEnding, type Signals, sandboxFailureIn } from './ending.ts';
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
  let weekly: WeeklyUsage | undefined;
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
        weekly = weeklyUsageIn(limit) ?? weekly;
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

  return eventReader(
    {
      note,
      show: showEvent,
      sessionId: () => sessionId,
      meter,
      details: () => ({ activity, model, weekly }),
      isOver: () => (signals.result !== undefined && !subagentsRunning) || cannotRecover(signals),
      ending: (exit) => claudeEnding(signals, exit),
      answer: () => ({
        text: text(signals.result?.result),
        output: signals.result?.structured_output,
        toolsUsed: tools.used(),
      }),
    },
    structured === true,
  );
}

/** With a subscription, Claude reports the usage of every time window. Older versions report one only in a warning. */
function weeklyUsageIn(limit: Fields): WeeklyUsage | undefined {
  const { seven_day } = fields(limit.unifiedWindows);
  const week = !seven_day && limit.rateLimitType === 'seven_day' ? limit : fields(seven_day);
  return typeof week.utilization === 'number' ? weeklyUsage(week.utilization * 100, week.resetsAt) : undefined;
}
