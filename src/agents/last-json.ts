import type { Json } from '../core/terms.ts';
import { parseJson } from './json.ts';

type Span = [start: number, end: number];

/** The last JSON value in text that may also hold prose, code fences and log lines. */
export function lastJson(output: string): Json | undefined {
  const trimmed = output.trim();
  const whole = parseJson(trimmed);
  if (whole !== undefined) return whole;
  for (const [start, end] of outermostSpans(trimmed).reverse()) {
    const value = standsAlone(trimmed, start, end) ? parseJson(trimmed.slice(start, end)) : undefined;
    if (value !== undefined) return value;
  }
  return parseJson(trimmed.slice(trimmed.lastIndexOf('\n') + 1));
}

function outermostSpans(output: string): Span[] {
  const spans: Span[] = [];
  const open: number[] = [];
  let quoted = false;
  for (let at = 0; at < output.length; at++) {
    const char = output[at];
    // No JSON string holds a line break, so a stray quote in prose spoils only its own line.
    if (char === '\n') quoted = false;
    else if (quoted && char === '\\' && output[at + 1] !== '\n') at++;
    else if (char === '"') quoted = !quoted && open.length > 0;
    else if (!quoted && (char === '{' || char === '[')) open.push(at);
    else if (!quoted && (char === '}' || char === ']')) {
      const start = open.pop();
      if (start === undefined) continue;
      while ((spans.at(-1)?.[0] ?? -1) > start) spans.pop();
      spans.push([start, at + 1]);
    }
  }
  return spans;
}

/** Not a piece of a value that was cut short, nor the `[1]` of a sentence or a log line. */
function standsAlone(output: string, start: number, end: number): boolean {
  const before = output.slice(Math.max(0, start - 80), start);
  if (['":', ',', '['].some((mark) => before.trimEnd().endsWith(mark))) return false;
  if (output[start] === '{') return true;
  return (
    /^[ \t]*$/.test(before.slice(before.lastIndexOf('\n') + 1)) && /^[ \t\r]*(\n|$)/.test(output.slice(end, end + 80))
  );
}
