import type CliTruncate from 'cli-truncate';
import type StringWidth from 'string-width';
import type WrapAnsi from 'wrap-ansi';

// Splitting text into graphemes would be most of a frame's cost, and most text is ASCII and our own marks.
const NARROW = /^[ -~·…━─●✓✗→]*$/;

export function widthOf(text: string): number {
  return NARROW.test(text) ? text.length : libraries().stringWidth(text);
}

export function cut(text: string, width: number, position: 'end' | 'middle' = 'end'): string {
  if (widthOf(text) <= width) return text;
  if (NARROW.test(text) && position === 'end') return `${text.slice(0, width - 1)}…`;
  // The library keeps a wide character that straddles the limit.
  for (let limit = width; ; limit--) {
    const shown = libraries().cliTruncate(text, limit, { position });
    if (widthOf(shown) <= width) return shown;
  }
}

/** Lines that break between words. */
export function wrap(text: string, width: number): string[] {
  return widthOf(text) <= width ? [text] : libraries().wrapAnsi(text, width).split('\n');
}

/** Their Unicode tables take longer to set up than Node takes to start, so they are evaluated only once needed. */
function libraries(): { stringWidth: typeof StringWidth; cliTruncate: typeof CliTruncate; wrapAnsi: typeof WrapAnsi } {
  return {
    stringWidth: require('string-width').default,
    cliTruncate: require('cli-truncate').default,
    wrapAnsi: require('wrap-ansi').default,
  };
}
