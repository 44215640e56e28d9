import { oneLine } from '../text/plain.ts';

/** The name of a window in which no attempt is running. */
export const IDLE = 'idle';

/** In the status line, `#[…]` would set a style. */
export function windowName(title: string): string {
  return oneLine(title).slice(0, 200).replaceAll('#[', '# [');
}
