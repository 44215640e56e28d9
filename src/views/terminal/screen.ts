const ESC = '\u001b[';
const [BEGIN_UPDATE, END_UPDATE] = [`${ESC}?2026h`, `${ESC}?2026l`];
const [WRAP_OFF, WRAP_ON] = [`${ESC}?7l`, `${ESC}?7h`];
// From the second column: tmux takes an erase from its top corner for a clear, and copies the screen into history.
const ERASE_BELOW = `\r${ESC}K ${ESC}J\r`;

/**
 * Replaces the frame at the foot of a terminal, and lets the lines of `above` scroll away over it. The cursor rests on a
 * blank line above the frame: erasing from there is right however the terminal has rewrapped the frame after a resize,
 * which counting lines upward is not.
 */
export function redraw(stream: NodeJS.WriteStream, above: string[], frame: string[]): void {
  const scrolled = above.map((line) => `${line}\n`).join('');
  const drawn = frame.length === 0 ? '' : `${WRAP_OFF}\n${frame.join('\n')}${WRAP_ON}${ESC}${frame.length}A\r`;
  stream.write(BEGIN_UPDATE + ERASE_BELOW + scrolled + drawn + END_UPDATE);
}
