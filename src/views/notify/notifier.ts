import type { Notifier } from '../../config/config.ts';
import type { OpenWatcher } from '../watcher.ts';

export function notifier(_notifiers: Notifier[]): OpenWatcher {
  return () => ({});
}
