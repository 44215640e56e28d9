import type { Json } from '../../core/terms.ts';
import type { Progress, StreamReader } from '../adapter.ts';
import { amount, type Fields, fields, text } from '../json.ts';
import { lastJson } from '../last-json.ts';
import { eventReader, headline } from '../pane.ts';
import { readPrice } from '../price.ts';
import { codexEnding } from './ending.ts';
import { codexMeter } from './meter.ts';
import { followRollouts } from './rollouts.ts';
import { activityOf, showEvent } from './show.ts';

export function codexReader(options: Json): StreamReader {
  const { home, since, before, price, structured, model: chosenModel } = fields(options);
  const meter = codexMeter(before, readPrice(price));
  let threadId = '';
  let readRollouts: (() => void) | undefined;
  let model = text(chosenModel) || undefined;
  let activity: string | undefined;
  let said: string | undefined;
  let last: Fields | undefined;
  let resetsAt: number | undefined;

  function note(event: Fields): void {
    const item = fields(event.item);
    activity = activityOf(item) || activity;
    if (item.type === 'agent_message') said = text(item.text);
    if (event.type === 'thread.started' && text(event.thread_id)) {
      threadId = text(event.thread_id);
      readRollouts = followRollouts(text(home), threadId, amount(since), noteRecord);
    }
    if (event.type === 'turn.started') last = undefined;
    if (event.type === 'turn.completed' || event.type === 'turn.failed') last = event;
    if (event.type === 'turn.completed') meter.total(event.usage);
  }

  function noteRecord(record: Fields): void {
    const payload = fields(record.payload);
    const isNew = Date.parse(text(record.timestamp)) >= amount(since);
    if (record.type === 'token_usage_record') meter.response(text(payload.response_id), payload.usage, isNew);
    if (!isNew) return;
    if (record.type === 'turn_context') model ??= headline(text(payload.model)) || undefined;
    if (payload.type === 'token_count') {
      meter.total(fields(payload.info).total_token_usage);
      resetsAt = resetOf(fields(payload.rate_limits));
    }
  }

  function progress(): Progress {
    readRollouts?.();
    return {
      session: threadId ? { id: threadId, totals: meter.totals() } : undefined,
      usage: meter.usage(),
      activity,
      model,
    };
  }

  return {
    read: eventReader(note, showEvent),
    progress,
    isOver: () => last !== undefined,
    report(exit) {
      const latest = progress();
      const ending = codexEnding(last, exit, resetsAt);
      if (ending.kind !== 'finished') return { ...latest, ending };
      return { ...latest, ending, text: said, output: structured ? lastJson(said ?? '') : undefined };
    },
  };
}

/** Work can go on once every window that is used up has been reset. */
function resetOf({ primary, secondary }: Fields): number | undefined {
  const usedUp = [primary, secondary].map(fields).filter((window) => amount(window.used_percent) >= 100);
  return Math.max(0, ...usedUp.map((window) => amount(window.resets_at))) * 1000 || undefined;
}
